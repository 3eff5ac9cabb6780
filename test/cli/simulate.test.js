import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { simulateCommand } from "../../src/cli/simulate.ts";
import { outputOf } from "./output-of.js";

const folder = await mkdtemp(join(tmpdir(), "reknock-simulate-"));
afterAll(() => rm(folder, { recursive: true }));

const simulate = (flags, ...more) => outputOf(simulateCommand(), [...flags.split(" "), ...more]);

test("it prints a row for each strategy", async () => {
  const output = await simulate("--outage 20s");
  expect(output).toContain("A receiver is down for 20s, at 50 events/s.");
  expect(output.match(/^(Fixed|Backoff|Reknock) ?.*%/gm)).toHaveLength(7);
  expect(output).not.toContain("~");
});

test("it says which figures come from a sample", async () => {
  const output = await simulate("--outage 1d --rate 0.1 --capacity 2");
  expect(output).toMatch(/^Fixed 30s interval +~/m);
  expect(output).toMatch(/^Reknock lane +\d/m);
  expect(output).toContain("estimated from a sample of one event in");
});

test("it says when the lane's own limits are below the receiver's capacity", async () => {
  const output = await simulate("--outage 5s --rate 2 --latency 5s");
  expect(output).toContain("allow it only 12.8 requests/s. Raise --concurrency");
});

test("--json gives the scenario and the figures, with the lane's limits applied", async () => {
  const flags = "--outage 20s --rate 5 --cold-start 3s --retry-after 2s --per-second 20 --json";
  const { scenario, results } = JSON.parse(await simulate(flags));

  expect(scenario).toMatchObject({ eventsPerSecond: 5, coldStartMs: 3000, retryAfterMs: 2000 });
  expect(results.find(({ id }) => id === "lane").peakPerSecondAfter).toBeLessThanOrEqual(22);
});

test("the chart in the docs is the one that the defaults draw", async () => {
  const path = join(folder, "outage.svg");
  await simulate("--svg", path);

  const published = await readFile(new URL("../../docs/outage.svg", import.meta.url), "utf8");
  expect(await readFile(path, "utf8"), "run: reknock simulate --svg docs/outage.svg").toBe(
    published,
  );
});

test("a chart that cannot be written is refused with the remedy", async () => {
  await expect(simulate("--outage 5s --svg", join(folder, "missing", "a.svg"))).rejects.toThrow(
    /^--svg .* cannot be written \(ENOENT\)\. Name a file in a folder that exists/,
  );
});

test.each([
  ["--outage 600", /^--outage must be a duration with a unit/],
  ["--outage 30d", /^--outage must be from 1s to 7d/],
  ["--rate fast", /^--rate must be a number/],
  ["--failure-share 20", /^--failure-share must be at most 0.5/],
  ["--refusal-status 404", /^--refusal-status must be a status that is retried/],
  ["--concurrency 0", /^--concurrency must be at least 1/],
  ["--capacity 50", /^--capacity must be more than the 50 .* lower --rate/],
  ["--outage 7d", /limit is 10,000,000\. Shorten --outage/],
])("%s is refused by name", async (flags, message) => {
  await expect(simulate(flags)).rejects.toThrow(message);
});
