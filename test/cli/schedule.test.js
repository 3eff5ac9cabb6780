import { expect, test } from "vitest";
import { scheduleCommand } from "../../src/cli/schedule.ts";
import { outputOf } from "./output-of.js";

const schedule = (flags) => outputOf(scheduleCommand(), flags.split(" ").filter(Boolean));

function rowsOf(output) {
  const [table] = output.split("\n\n");
  return table
    .split("\n")
    .slice(2)
    .map((line) => line.trim().split(/ {2,}/));
}

test("it lists each wait with its range and the time since the first attempt", async () => {
  const output = await schedule("--base 2s --factor 3 --cap 10s --jitter equal --max-attempts 4");
  expect(rowsOf(output)).toEqual([
    ["1", "-", "0s", "0s"],
    ["2", "1s to 2s", "1s to 2s", "1.5s"],
    ["3", "3s to 6s", "4s to 8s", "6s"],
    ["4", "5s to 10s", "9s to 18s", "13.5s"],
  ]);
  expect(output).toContain("ends with attempt 4, at 18s: maxAttempts is reached");
});

test("it stops where maxAge ends the attempts", async () => {
  const output = await schedule("--jitter none --max-age 20s");
  expect(rowsOf(output)).toHaveLength(5);
  expect(output).toContain(
    "It ends with attempt 5, at 15s: the next would fall after maxAge (20s).",
  );
});

test("by default, age ends a typical delivery before its attempts do", async () => {
  const output = await schedule("");
  expect(rowsOf(output).at(-1)).toEqual(["80", "0s to 1h", "0s to 1d", "expired"]);
  expect(output).toMatch(/typical waits, .* after maxAge \(1d\)/);
});

test("the range of decorrelated jitter grows from the wait before", async () => {
  const rows = rowsOf(await schedule("--jitter decorrelated --max-attempts 4 --max-age none"));
  expect(rows.map((row) => row[1])).toEqual(["-", "1s to 3s", "1s to 9s", "1s to 27s"]);
});

test.each([
  ["--preset none", 1],
  ["--preset standard-webhooks", 10],
  ["--preset fast --max-attempts 3", 3],
  ["--schedule 5s,5m", 3],
  ["--schedule 1m30s --max-age never", 2],
])("%s makes %i attempts", async (flags, attempts) => {
  expect(rowsOf(await schedule(flags))).toHaveLength(attempts);
});

test.each([
  ["--base 5", /^--base must be a duration with a unit/],
  ["--preset quick", /^--preset must be one of: default, fast/],
  ["--max-attempts many", /^--max-attempts must be a number/],
  ["--factor 0.5", /^--factor must be at least 1/],
  ["--schedule 5s5m", /^--schedule needs a comma between its waits/],
  ["--schedule 5s,5", /^--schedule\[1\] must be a duration/],
  ["--schedule 5s --jitter decorrelated", /^--jitter .* cannot follow --schedule\. Choose/],
])("%s is refused by name", async (flags, message) => {
  await expect(schedule(flags)).rejects.toThrow(message);
});
