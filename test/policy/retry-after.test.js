import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { parseRetryAfter } from "../../src/policy/retry-after.ts";

const NOW = Date.UTC(2030, 0, 15, 12);
const SEEDED = { seed: 1, numRuns: 300 };

const read = (...headers) => parseRetryAfter(headers, NOW);

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

function spellings(time) {
  const date = new Date(time);
  const [weekday, day, month, year, clock] = date.toUTCString().replace(",", "").split(" ");
  return [
    date.toUTCString(),
    `${WEEKDAYS[date.getUTCDay()]}, ${day}-${month}-${year.slice(2)} ${clock} GMT`,
    `${weekday} ${month} ${String(Number(day)).padStart(2)} ${clock} ${year}`,
    date.toISOString(),
  ];
}

const secondsAhead = fc.integer({ min: 1, max: 49 * 365 * 86_400 });

afterEach(() => vi.unstubAllEnvs());

test("digits are seconds", () => {
  const property = fc.property(fc.integer({ min: 1, max: 999_999_999 }), (seconds) => {
    expect(read(`${seconds}`)).toBe(seconds * 1000);
    expect(read(` 00${seconds} `)).toBe(seconds * 1000);
  });
  fc.assert(property, SEEDED);
});

test("a fraction is rounded up to a whole second", () => {
  const property = fc.property(fc.nat(9999), fc.integer({ min: 1, max: 99_999 }), (whole, part) => {
    expect(read(`${whole}.${part}`)).toBe((whole + 1) * 1000);
  });
  fc.assert(property, SEEDED);
});

test.each(["UTC", "Asia/Kathmandu"])("each date form is UTC, on a host in %s", (zone) => {
  vi.stubEnv("TZ", zone);

  const property = fc.property(secondsAhead, (seconds) => {
    for (const text of spellings(NOW + seconds * 1000)) expect(read(text)).toBe(seconds * 1000);
  });
  fc.assert(property, SEEDED);
});

test("a date in the past asks for no wait", () => {
  const property = fc.property(secondsAhead, (seconds) => {
    for (const text of spellings(NOW - seconds * 1000)) expect(read(text)).toBeNull();
  });
  fc.assert(property, SEEDED);
});

test("the longest of several counts, whether repeated or joined by a proxy", () => {
  const waits = fc.array(fc.tuple(fc.integer({ min: 1, max: 99_999 }), fc.nat(4)), {
    minLength: 1,
  });

  const property = fc.property(waits, (pairs) => {
    const values = pairs.map(
      ([seconds, form]) => spellings(NOW + seconds * 1000)[form] ?? `${seconds}`,
    );
    const longest = Math.max(...pairs.map(([seconds]) => seconds)) * 1000;
    expect(read(...values, "nonsense")).toBe(longest);
    expect(read(values.join(", "))).toBe(longest);
  });
  fc.assert(property, SEEDED);
});

test("any text at all gives a positive whole number or nothing", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^[\d.,e+ -]{1,400}$/));

  const property = fc.property(text, (value) => {
    const wait = read(value);
    expect(wait === null || (Number.isSafeInteger(wait) && wait > 0)).toBe(true);
  });
  fc.assert(property, SEEDED);
});

test.each([
  "",
  "0",
  "0.0",
  "-3",
  "+5",
  "1e3",
  "0x10",
  "5 seconds",
  "Infinity",
  "Thu, 31 Feb 2031 08:49:37 GMT",
  "Thu, 06 Feb 2031 24:49:37 GMT",
  "Thu, 06 Feb 2031 08:49:37 PST",
  "2031-02-06T08:49:37",
])("%j asks for no wait", (value) => {
  expect(read(value)).toBeNull();
});

test("a two-digit year is at most 50 years ahead", () => {
  expect(read("Monday, 15-Jan-80 12:00:00 GMT")).toBe(Date.UTC(2080, 0, 15, 12) - NOW);
  expect(read("Thursday, 15-Jan-81 12:00:00 GMT")).toBeNull();
});

test("a number that can only be Unix time is read as that", () => {
  expect(read(`${NOW / 1000 + 90}`)).toBe(90_000);
  expect(read(`${NOW / 1000 - 90}`)).toBeNull();
});

test("an absurd number stays a finite wait", () => {
  expect(read("99999999999")).toBe(99_999_999_999_000);
  expect(read("9".repeat(400))).toBe(Number.MAX_SAFE_INTEGER);
});
