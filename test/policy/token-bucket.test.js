import fc from "fast-check";
import { expect, test } from "vitest";
import { available, FULL_BUCKET, nextTokenAt, take } from "../../src/policy/token-bucket.ts";

test("no rate is no limit", () => {
  expect(available(take(FULL_BUCKET, 500, null, 0), null, 0)).toBe(Infinity);
});

test("a long rest saves up only a sliver of a second's tokens", () => {
  expect(available(FULL_BUCKET, 100, 3_600_000)).toBe(5);
  expect(available(FULL_BUCKET, 0.5, 3_600_000)).toBe(1);
});

test("a clock that steps back neither adds tokens nor removes them", () => {
  const bucket = take(FULL_BUCKET, 2, 100, 1000);
  expect(available(bucket, 100, 900)).toBe(3);
  expect(available(take(bucket, 3, 100, 900), 100, 1000)).toBe(0);
});

test("the next token comes when it is promised, to the millisecond", () => {
  const rate = fc.double({ min: 0.001, max: 1000, noNaN: true });
  fc.assert(
    fc.property(rate, fc.nat(100_000), (perSecond, now) => {
      const empty = take(FULL_BUCKET, available(FULL_BUCKET, perSecond, now), perSecond, now);
      const promisedAt = nextTokenAt(empty, perSecond, now);
      expect(promisedAt).toBeGreaterThan(now);
      expect(available(empty, perSecond, promisedAt - 2)).toBe(0);
      expect(available(empty, perSecond, promisedAt + 1)).toBeGreaterThan(0);
    }),
    { seed: 1 },
  );
});
