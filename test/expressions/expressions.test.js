import { brotliCompressSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyFilter, applyTransform, problemOf } from "../../src/expressions/expressions.ts";
import { COSTLY } from "./costly.js";
import { filter, transform, variablesOf } from "./evaluating.js";

const ORDER = JSON.stringify({
  amount: 1500,
  rate: 0.25,
  currency: "eur",
  note: null,
  constructor: "Williams",
  customer: { name: "Zoë" },
  items: [{ sku: "a" }, { sku: "b" }],
});

test.each([
  ["body.amount > 1000 && body.currency == 'eur'", "match"],
  ["body.amount > 1500.5 || body.rate >= 1", "skip"],
  ["body.amount * body.rate == 375", "match"],
  ["body.items.exists(item, item.sku in ['b', 7])", "match"],
  ["has(body.customer.name) && !has(body.customer.age) && body.note == null", "match"],
  ["body.constructor == 'Williams'", "match"],
  ["body.customer.name.matches('(?i)^ZO.$')", "match"],
  ["body.?coupon.orValue('none') == 'none'", "match"],
  ["event.type.startsWith('invoice.') && event.tenant == 'acme'", "match"],
  ["timestamp(event.time) > timestamp('2030-01-01T00:00:00Z')", "match"],
  ["body.missing > 1 || body.amount > 1", "match"],
  ["body.customer.address.city == 'Riga'", "skip"],
  ["headers['x-github-event'] == 'push'", "skip"],
  ["body.currency > 3", "failed"],
  ["body.amount / 0 == 1", "failed"],
  ["body.currency", "failed"],
])("the filter %s is a %s", async (source, kind) => {
  expect(problemOf(source, "filter")).toBeNull();
  expect(await filter(source, ORDER)).toMatchObject({ kind });
});

test.each([
  ["{'text': 'Paid by ' + body.customer.name}", '{"text":"Paid by Zoë"}'],
  ["{'2': 1u, '1': [true, null], 'constructor': 1.5}", '{"2":1,"1":[true,null],"constructor":1.5}'],
  ["body.items.map(item, item.sku).join(', ')", "a, b"],
  ["[event.id, body.?coupon, b'hi', duration('90s')]", '["evt_1",null,"aGk=","90s"]'],
  ["string(timestamp(0)) + ' ' + string(body.amount)", "1970-01-01T00:00:00.000Z 1500"],
  ["body", ORDER],
  ["'Paid ' + body.amount", expect.stringContaining("string() turns a number into text")],
  ["body.items[2]", "The transform failed: The list has no item 2, at line 1, column 1."],
  ["[1.0 / 0.0]", expect.stringContaining("JSON cannot hold")],
  ["{'a':\n  body.total}", "The transform failed: No such key: total, at line 2, column 8."],
])("the transform %s gives %s", async (source, result) => {
  expect(await transform(source, ORDER)).toEqual(result);
});

test("numbers keep every digit, in a small payload and in one that is parsed in steps", async () => {
  const numbers = `[1152921506151679043,-9${"9".repeat(200)},0.12345678901234567890123,1e400,-7.5]`;

  for (const padding of ["", "x".repeat(100_000)]) {
    const payload = `{"padding":"${padding}","numbers":${numbers}}`;
    expect(await transform("body.numbers", payload)).toBe(numbers);
    expect(await transform("[body.numbers[0] + 1]", payload)).toBe("[1152921506151679044]");
    const compares = "body.numbers[0] != 1152921506151679042 && body.numbers[2] < 0.2";
    expect(await filter(compares, payload)).toEqual({ kind: "match" });
  }
});

test.each([
  ["body.amount >", /^is not valid: .* at line 1, column 14$/],
  ["body.a == 1 &&\n  bdy.b", /Unknown variable: bdy .*, at line 2, column 3/],
  ["body.a = 1", /write ==.*column 8/],
  ["body.a AND body.b", /Unexpected "AND" \(write &&\), at line 1, column 8/],
  ["body.a == “b”", /straight quotes/],
  ["event.typ == 'a'", /Did you mean "type"/],
  ["headers['X-Event'] == 'a'", /lower case/],
  ["body.name.shout()", /no function "shout"/],
  ["runMetered(1)", /no function/],
  ["body.a.matches(body.b)", /in quotes/],
  ["body.a.matches('(?=a)')", /RE2/],
  ["'paid'", /^must be true or false, and is of type string/],
  [`${"(".repeat(100)}true${")".repeat(100)}`, /maxDepth/],
])("%s is refused with its cause", (source, cause) => {
  expect(problemOf(source, "filter")).toMatch(cause);
});

test("body is null unless the payload is JSON, which may be compressed or have a BOM", async () => {
  expect(await transform("[body]", "a=1&b=2")).toBe("[null]");
  expect(await transform("body", '\uFEFF{"a":1,"a":2}')).toBe('{"a":2}');
  expect(await transform("body", gzipSync(ORDER), { contentEncoding: "gzip" })).toBe(ORDER);
  expect(await transform("body", brotliCompressSync(ORDER), { contentEncoding: "br" })).toBe(ORDER);
  expect(await transform("body", ORDER, { contentEncoding: "zstd" })).toMatch(/read as "zstd"/);
});

test("a text of half a million escapes is read", async () => {
  expect(await transform("body", `"${"\\n".repeat(500_000)}"`)).toBe("\n".repeat(500_000));
});

test("a payload that is too large or too deep fails only the expressions that read it", async () => {
  const large = `"${"a".repeat(1024 * 1024)}"`;
  expect(await transform("body", large)).toMatch(/over the limit of 1 ?MB/);
  expect(await transform("body", gzipSync(large), { contentEncoding: "gzip" })).toMatch(/1 ?MB/);
  expect(await transform("event.type", large)).toBe("invoice.paid");
  for (const depth of [65, 7000, 100_000]) {
    expect(await transform("body", "[".repeat(depth) + "]".repeat(depth))).toMatch(/over 64 deep/);
  }
});

test("expressions share one parse of the payload, and one that ignores it causes none", async () => {
  const variables = variablesOf(ORDER);
  await applyFilter("event.type != ''", variables);
  expect(variables.parsedBytes).toBe(0);

  const [first, second] = [await variables.read(true), await variables.read(true)];
  expect(first.body).toBeInstanceOf(Map);
  expect(second.body).toBe(first.body);
});

test.each(Object.entries(COSTLY))("%s is refused or stopped", async (_, [source, payload]) => {
  const outcome = problemOf(source, "transform") ?? (await transform(source, payload));
  expect(outcome).toMatch(/too much|too long|over the limit|A key must be/);
});

test("a pattern that backtracks elsewhere is answered, and so is a loop over a real list", async () => {
  const name = JSON.stringify({ name: `${"a".repeat(100)}!` });
  expect(await filter("body.name.matches('^(a+)+$')", name)).toEqual({ kind: "skip" });

  const items = Array.from({ length: 1000 }, (_, index) => ({ sku: `sku-${index}`, count: 1 }));
  const source = "body.filter(item, item.count > 0).map(item, {'id': item.sku})";
  expect(JSON.parse(await transform(source, JSON.stringify(items)))).toHaveLength(1000);
});

test("any JSON passes through a transform unchanged", async () => {
  const property = fc.asyncProperty(fc.jsonValue(), fc.boolean(), async (value, isPadded) => {
    const json = JSON.stringify([value, isPadded ? "x".repeat(17_000) : ""]);
    expect(JSON.parse(await transform("body", json))).toEqual(JSON.parse(json));
  });
  await fc.assert(property, { seed: 17, numRuns: 300 });
});

test("whatever is written, the outcome is a result or a one-line cause that can be stored", async () => {
  const { expression } = fc.letrec((tie) => {
    const [one, template] = [
      tie("expression"),
      (...parts) => fc.tuple(...parts).map((all) => all.join("")),
    ];
    const of = (text) => fc.constantFrom(...text.split(" "));
    const methods =
      ".split( .contains( .join( .orValue( .substring( .at( .getHours( .map(x, .all(x,";
    return {
      expression: fc.oneof(
        { maxDepth: 4 },
        of(
          "body body.items body.amount body.note x event headers 1 1u 2.5 '' '\\u0000' b'a' null true",
        ),
        template(of("("), one, of("+ - * / % == != < && || ?1:"), one, of(")")),
        template(
          of("size( int( string( type( bytes( has( timestamp( duration( -( !("),
          one,
          of(")"),
        ),
        template(one, of(methods), one, of(")")),
        template(one, of("[ [?"), one, of("]")),
        template(of("{"), one, of(":"), one, of("}")),
        template(of("["), one, of(","), one, of("]")),
        fc.string({ unit: "binary", maxLength: 4 }),
      ),
    };
  });

  const kinds = new Set();
  const property = fc.asyncProperty(expression, async (body) => {
    const { kind, cause, payload } = await applyTransform({ body }, variablesOf(ORDER));
    kinds.add(kind);
    if (cause) expect(cause).toMatch(/^The transform failed: [^\p{Cc}\p{Cs}]{1,1400}\.$/u);
    else if (payload.contentType.includes("json")) JSON.parse(payload.bytes);
  });
  await fc.assert(property, { seed: 17, numRuns: 2000 });
  expect(kinds.size).toBe(2);
  expect(await transform("body.amount", ORDER)).toBe("1500");
});
