import fc from "fast-check";
import { expect, test } from "vitest";
import { excerptOf } from "../../../web/events/excerpt.ts";
import { indentJson } from "../../../web/events/indent-json.ts";

test("JSON is laid out as JSON.stringify would", () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5, stringUnit: "binary" }), (value) => {
      expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
  );
});

test("numbers, escapes and repeated keys stay as they were written", () => {
  const json = String.raw`{"2":1.0E+400,"1":-0,"1":"\u00e9\"{,"}`;

  expect(indentJson(json).replace(/\s/g, "")).toBe(json);
});

test("deep nesting grows in proportion to its size", () => {
  expect(indentJson("[".repeat(10_000)).length).toBeLessThan(500_000);
});

test("text that is cut inside a character is still text", () => {
  const excerpt = excerptOf(Buffer.from("€".repeat(30_000)), null);

  expect(excerpt.text).toBe("€".repeat(21_845));
});

test.each([
  ['{"a": 1 2}', "utf8", "application/json", "not valid JSON, shown as sent"],
  ["\uFEFF{}", "utf8", "application/json", "not valid JSON, shown as sent"],
  ["Müller", "latin1", "text/plain; charset=ISO-8859-1", null],
  ["Müller", "latin1", "text/plain", "not valid UTF-8, shown as Latin-1"],
  ["Müller", "utf16le", "text/plain; charset=utf-16le", null],
  ["Müller", "utf8", "text/plain; charset=unheard-of", null],
])("%j in %s, labelled %s, is shown as it is", (text, encoding, contentType, note) => {
  const excerpt = excerptOf(Buffer.from(text, encoding), contentType);

  expect(excerpt).toMatchObject({ text, note, isJson: false });
});
