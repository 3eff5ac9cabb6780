import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packPayload, unpackPayload } from "../../src/db/stored-payload.ts";

test("any payload is read back as it was sent, and is never stored larger", () => {
  const repeated = fc
    .tuple(fc.uint8Array({ maxLength: 300 }), fc.integer({ min: 0, max: 2000 }))
    .map(([unit, times]) => Buffer.concat(Array(times).fill(unit)));

  fc.assert(
    fc.property(repeated, (bytes) => {
      const payload = packPayload(bytes);
      expect(payload.length).toBeLessThanOrEqual(bytes.length);
      expect(bytes.equals(unpackPayload({ size: bytes.length, payload }))).toBe(true);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("JSON is deflated, and bytes that do not shrink are left as they are", () => {
  const json = Buffer.from(JSON.stringify(Array.from({ length: 100 }, (_, id) => ({ id }))));
  const noise = randomBytes(1024);

  expect(packPayload(json).length).toBeLessThan(json.length / 2);
  expect(packPayload(noise)).toBe(noise);
});
