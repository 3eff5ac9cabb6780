// Expressions that are built to be slow, each with the payload that makes it slowest.

const list = (count, item) => `[${Array(count).fill(item)}]`;
const TEN = list(10, 0);
const nested = (depth, wrap, core) => (depth === 0 ? core : wrap(nested(depth - 1, wrap, core)));
const doubled = (seed, twice, last) =>
  `cel.bind(a, ${seed}, ${nested(17, (inner) => `cel.bind(a, ${twice}, ${inner})`, last)})`;

const ITEMS = list(50_000, 1);
const TEXT = JSON.stringify({ text: "a".repeat(500_000), part: `${"a".repeat(5000)}b` });
const KEYS = JSON.stringify(Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [n, n])));

export const COSTLY = {
  "nested loops over literals": [nested(9, (inner) => `${TEN}.all(x, ${inner})`, "true")],
  "nested loops over the payload": ["body.all(a, body.all(b, body.all(c, true)))", ITEMS],
  "a loop that hides its errors": ["body.all(a, body.exists(b, b.missing))", ITEMS],
  "errors hidden by ||": ["body.all(a, a.missing || true)", ITEMS],
  "a loop that ends early on a large map": ["body.all(a, body.exists(b, true))", KEYS],
  "a text that doubles": [doubled("'0123456789'", "a + a + a + a", "a")],
  "a list that doubles": [doubled(TEN, "a + a + a", "a")],
  "a result that refers to itself": [doubled(TEN, "[a, a, a, a]", "a")],
  "a type that doubles": [`[1]${".map(a, {'k': {a: a}})".repeat(15)}`],
  "comparing what refers to itself": [doubled(TEN, "[a, a, a, a]", "[a] == [a + []]")],
  "comparing the payload": ["body.all(a, body == body + [])", ITEMS],
  "searching the payload": ["body.all(a, !(2 in body))", ITEMS],
  "a search that nearly matches": ["body.text.lastIndexOf(body.part) > 0", TEXT],
  "splitting into characters": ["body.text.split('')", TEXT],
  "joining with a long separator": [`${list(300, "''")}.join(body.text)`, TEXT],
  "changing case": [`${TEN}.map(a, ${TEN}.map(b, body.text.upperAscii()))`, TEXT],
  "a long duration": [`duration('${"1".repeat(3000)}')`],
  "time zones": ["body.map(a, timestamp(a).getHours('Asia/Tokyo'))", ITEMS],
  "a pattern on a long text": ["body.text.matches('(a*)*(a*)*b')", TEXT],
  "a pattern that repeats": [`'a'.matches('${"a{999}".repeat(33)}')`],
  "a pattern with wide ranges": [`'a'.matches(r'(?i)${"[\\x{100}-\\x{1e000}]".repeat(2)}')`],
  "a pattern with Unicode classes": [`'a'.matches(r'(?i)${"\\PL".repeat(4)}')`],
  "a pattern with many states": [
    `body.all(a, !'${"a".repeat(200)}b '.matches('a?a?a?a?a?a?a?a?a{30}[bc]$'))`,
    ITEMS,
  ],
};
