import { createHmac } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { RECIPE_DEFAULTS, signingInput } from "../../src/model/signing.ts";
import { runInSteps } from "../../src/model/steps.ts";
import { signatureHeaders } from "../../src/signing/signature-headers.ts";

const PIECES = [
  "{id}",
  "{type}",
  "{body}",
  "{signature}",
  "{",
  "}",
  '{"',
  "$&",
  "{signature1}",
  ".",
];
const template = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((all) => all.join(""));
const value = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string()))
  .map((all) => all.join(""));

/** Fills in a template by splitting it, as the code under test does not. */
const filled = (text, values) =>
  text
    .split(/(\{\w+\})/)
    .map((part, index) => (index % 2 ? values[part.slice(1, -1)] : part))
    .join("");

test("a template is refused, or is filled in once whatever its values and the body hold", async () => {
  let accepted = 0;
  const property = fc.asyncProperty(
    template,
    template,
    value,
    value,
    value,
    async (content, header, id, type, body) => {
      const input = { secret: "key", content, headers: { x: `${header}{signature}` } };
      if (!signingInput.safeParse(input).success) return;
      accepted += 1;

      const scheme = { ...RECIPE_DEFAULTS, ...input };
      const made = await runInSteps(
        signatureHeaders(scheme, ["key"], { id, type }, Buffer.from(body)),
      );
      const signature = createHmac("sha256", "key")
        .update(filled(content, { id, type, body }))
        .digest("hex");
      expect(made.x).toBe(filled(input.headers.x, { id, type, signature }));
    },
  );

  await fc.assert(property, { seed: 17, numRuns: 3000 });
  expect(accepted).toBeGreaterThan(100);
});

test.each([
  ["t=1,v1={signature}", "t=1,v1=A,v1=B"],
  ["h1={signature};ts=1", "h1=A;h1=B;ts=1"],
  ["v1,{signature}", "v1,A v1,B"],
  ["sha256={signature}", "sha256=A"],
  ["1,{signature},2", "1,A,2"],
])("during a rotation, %s is sent as %s", async (x, expected) => {
  const scheme = { ...RECIPE_DEFAULTS, headers: { x } };
  const made = await runInSteps(signatureHeaders(scheme, ["new", "old"], {}, Buffer.from("")));
  const of = (secret) => createHmac("sha256", secret).digest("hex");
  expect(made.x.replace(of("new"), "A").replace(of("old"), "B")).toBe(expected);
});
