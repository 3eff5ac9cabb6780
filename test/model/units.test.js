import { expect, test } from "vitest";
import { formatDuration, parseDuration } from "../../src/model/duration.ts";
import { newId } from "../../src/model/ids.ts";
import { formatSize, parseSize } from "../../src/model/size.ts";

test.each([
  ["250ms", 250],
  ["30s", 30_000],
  ["1.5m", 90_000],
  ["24h", 86_400_000],
  ["3d", 259_200_000],
  ["1h30m", 5_400_000],
  [" 1h 30 m ", 5_400_000],
])("%j is a duration", (text, ms) => expect(parseDuration(text)).toBe(ms));

test.each(["", "30", "s", "-5s", "1M", "1,5s", "1h30", "5 seconds", "1e3s"])(
  "%j is not a duration",
  (text) => expect(parseDuration(text)).toBeNaN(),
);

test.each([
  [0, "0ms"],
  [999.7, "1s"],
  [1540, "1.5s"],
  [59_990, "1m"],
  [125_000, "2m 5s"],
  [3_599_900, "1h"],
  [93_600_000, "1d 2h"],
])("%d ms reads as %s", (ms, text) => expect(formatDuration(ms)).toBe(text));

test("a size needs a unit, in any case", () => {
  expect(["25MB", "25 mb", "25MiB"].map(parseSize)).toEqual(Array(3).fill(26_214_400));
  expect(["25", "MB", "-1MB", "25 megs"].map(parseSize)).toEqual(Array(4).fill(Number.NaN));
  expect([0, 1536, 26_214_400].map(formatSize)).toEqual(["0B", "1.5KB", "25MB"]);
});

test("ids sort in the order made, within a millisecond and when the clock steps back", () => {
  const now = Date.now();
  const ids = Array.from({ length: 3000 }, (_, index) => newId("evt", now - (index % 2)));

  expect(ids.toSorted()).toEqual(ids);
  expect(new Set(ids.map((id) => id.slice(-16))).size).toBe(3000);
});
