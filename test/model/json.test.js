import fc from "fast-check";
import { expect, test } from "vitest";
import { formField } from "../../src/model/form.ts";
import { parseOutline } from "../../src/model/json/outline.ts";
import { scanJson } from "../../src/model/json/scanner.ts";
import { unescapeInPlace } from "../../src/model/json/unescape.ts";

const SEEDED = { seed: 1, numRuns: 5000 };
const MEGABYTE = 1024 * 1024;

/** Runs steps to their end, and counts them. */
function run(steps) {
  for (let count = 1; ; count += 1) {
    const { done, value } = steps.next();
    if (done) return { value, count };
  }
}

const problemOf = (json) => run(scanJson(Buffer.from(json))).value;
const outlineOf = (json, outline) => run(parseOutline(Buffer.from(json), outline)).value;

function parses(bytes) {
  try {
    JSON.parse(new TextDecoder().decode(bytes));
    return true;
  } catch {
    return false;
  }
}

const PIECES = [
  ...'{}[],:"\\/ \t\n\r\f\v\0\x1f\x7f-+.019eEuafbnrtx\u00a0\ufeff\u2028é🙂',
  ...["true", "false", "null", '""', '"a":', "\\u00e9", "\\ud800", "\\u12", "1e5", "NaN"],
  ...[[0x80], [0xc3], [0xef, 0xbb], [0xf0, 0x9f], [0xff]],
].map((piece) => Buffer.from(piece));

const piece = fc.constantFrom(...PIECES);

/** Valid JSON in which up to two places have been cut, or have had a piece put in. */
const damagedJson = fc
  .tuple(
    fc.json(),
    fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(piece, { maxLength: 1 })), { maxLength: 2 }),
  )
  .map(([json, edits]) =>
    edits.reduce((bytes, [place, cut, pieces]) => {
      const at = place % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, at), ...pieces, bytes.subarray(at + cut)]);
    }, Buffer.from(json)),
  );

test("the scanner agrees with JSON.parse on every text of up to three pieces, bare or nested", () => {
  const pieces = [Buffer.alloc(0), ...PIECES];
  const pairs = pieces.flatMap((a) => pieces.map((b) => Buffer.concat([a, b])));
  const framed = ["[@]", '"@"', '{"a":@}', "{@}", "-0@", "1.5@"].flatMap((frame) => {
    const [before, after] = frame.split("@").map((text) => Buffer.from(text));
    return pairs.map((pair) => Buffer.concat([before, pair, after]));
  });
  const triples = pairs.flatMap((pair) => PIECES.map((last) => Buffer.concat([pair, last])));

  // Nearly every text makes JSON.parse throw, and a stack trace is most of the cost of that.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const wrong = [...framed, ...triples].filter((bytes) => parses(bytes) !== !problemOf(bytes));
  Error.stackTraceLimit = stackTraceLimit;

  expect(wrong.map(String)).toEqual([]);
});

test("the scanner agrees with JSON.parse on damaged JSON", () => {
  const property = fc.property(damagedJson, (bytes) => {
    expect(problemOf(bytes) === null).toBe(parses(bytes));
  });
  fc.assert(property, SEEDED);
});

test("the scanner agrees with JSON.parse wherever a step ends", () => {
  const property = fc.property(damagedJson, fc.nat(20), (bytes, beforeStepEnd) => {
    const padded = Buffer.concat([Buffer.alloc(64 * 1024 - beforeStepEnd, " "), bytes]);
    expect(problemOf(padded) === null).toBe(parses(padded));
  });
  fc.assert(property, { ...SEEDED, numRuns: 500 });
});

test("the scanner matches brackets at any depth, in many steps, and says where JSON goes wrong", () => {
  const nested = (closing) => Buffer.from(`${'[{"a":'.repeat(200_000)}1${closing.repeat(200_000)}`);

  expect(run(scanJson(nested("}]")))).toEqual({ value: null, count: 25 });
  expect(problemOf(nested("}}"))).toContain("at byte 1,200,003");
  expect(problemOf("{'a':1}")).toBe(`unexpected "'a':1}" at byte 2`);
  expect(problemOf('{"a":1')).toBe("it ends too soon");
  expect(problemOf("")).toBe("it is empty");
});

test("an outline has the same fields as JSON.parse gives, and fails when that does", () => {
  const name = fc.constantFrom('"a"', '"b"', '"\\u0061"', '"c"', '"__proto__"');
  const objectOf = (value) =>
    fc.array(fc.tuple(name, value)).map((members) => {
      const texts = members.map(([key, json]) => ` ${key} : ${json} `);
      return `{${texts}${" ".repeat(600)}}`;
    });
  const scalar = fc.jsonValue({ maxDepth: 0 }).map((value) => JSON.stringify(value));
  const value = fc.oneof(scalar, objectOf(scalar), damagedJson.map(String));
  const scalarOnly = (found) => (typeof found === "object" && found ? "a container" : found);
  const wanted = ({ a, b }) => [a, b, b?.a].map(scalarOnly);

  const property = fc.property(objectOf(value), (json) => {
    const read = () => outlineOf(json, { fields: { a: {}, b: { fields: { a: {} } } } });
    if (parses(Buffer.from(json))) expect(wanted(read())).toEqual(wanted(JSON.parse(json)));
    else expect(read).toThrow(SyntaxError);
  });
  fc.assert(property, { ...SEEDED, numRuns: 1000 });
});

test("an outline builds nothing that it does not name, and keeps an array's length", () => {
  const many = `[${Array(100_000).fill("{}")}]`;
  const json = `{"other":${many},"more":1,"list":${many},"junk":${many},"text":"${"a".repeat(MEGABYTE)}"}`;

  const { list, ...rest } = outlineOf(json, {
    fields: { list: { items: { max: 2, each: {} } }, junk: {}, text: {} },
  });

  expect(rest).toEqual({ other: {}, junk: [], text: {} });
  expect([list.length, Object.keys(list).length]).toEqual([100_000, 3]);
});

test("a text is unescaped to the bytes that JSON.parse would give", () => {
  const escapes = ["\\n", '\\"', "\\\\", "\\/", "\\b", "\\f", "\\r", "\\t", "\\u0000", "\\u20AC"];
  const part = fc.constantFrom(...escapes, "\\ud83d\\ude42", "\\ud83d", "\\ude42", "u", "é", "🙂");

  const property = fc.property(fc.array(part), fc.nat(20), (parts, beforeStepEnd) => {
    const json = `"${"a".repeat(16 * 1024 - beforeStepEnd)}${parts.join("")}"`;
    const text = JSON.parse(json);
    const { value } = run(unescapeInPlace(Buffer.from(json)));
    if (text.isWellFormed()) expect(value.equals(Buffer.from(text))).toBe(true);
    else expect(value.isWellFormed()).toBe(false);
  });
  fc.assert(property, SEEDED);
});

test("a form's field is the one that URLSearchParams finds", () => {
  const part = fc.constantFrom(
    "pay",
    "%70ay",
    "pay=",
    "&pay=",
    "&",
    "=",
    "+",
    "%",
    "%2",
    "%7B",
    "%c3%A9",
    "x",
  );

  const property = fc.property(fc.array(part), (parts) => {
    const form = parts.join("");
    const { value } = run(formField(Buffer.from(form), "pay"));
    expect(value && String(value)).toBe(new URLSearchParams(form).get("pay"));
  });
  fc.assert(property, SEEDED);
});
