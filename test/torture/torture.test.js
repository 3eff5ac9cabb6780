import { expect, test } from "vitest";
import { engine } from "../support/databases.js";
import { probesDuring } from "./checker/breaker.js";
import { check } from "./checker/check.js";
import { duplicatesIn } from "./checker/duplicates.js";
import { faultKindsOn } from "./faults.js";
import { torture } from "./run.js";
import { summarize } from "./summary.js";

const MINUTES = 5;

/** This seed orders the faults so that the long ones overlap. */
const SEED = 1326;

/** Longer than the run's own deadline, so that the run times out first and cleans up. */
const TEST_OPTIONS = { timeout: (MINUTES + 1) * 60_000 };

async function runAndCheck(size, signal) {
  const options = { engine, workers: 3, seed: SEED, minutes: MINUTES, ...size };
  const record = await torture(options, { signal });
  const verdict = check(record);

  const brokenRules = verdict.findings.map(({ rule }) => rule);
  return { ...record, ...verdict, brokenRules, summary: summarize(options, record, verdict) };
}

test("every promise holds through one fault of each kind", TEST_OPTIONS, async ({ signal }) => {
  const kinds = faultKindsOn(engine).map(({ kind }) => kind);
  const run = await runAndCheck({ events: 1500, faults: kinds.length }, signal);

  expect(run.brokenRules, run.summary).toEqual([]);
  expect(run.faults.map(({ kind }) => kind).sort()).toEqual(kinds.sort());
  expect(run.events.filter(({ outcome }) => outcome === "acknowledged")).toHaveLength(1500);
});

test("with no faults, three workers send no duplicate", TEST_OPTIONS, async ({ signal }) => {
  const run = await runAndCheck({ events: 1000, faults: 0 }, signal);
  expect(run.brokenRules, run.summary).toEqual([]);

  // Skip "hanging": its timeout is so short that a busy machine can exceed it.
  const withLongTimeout = run.traces.filter(({ destination }) => destination.id !== "hanging");
  expect(withLongTimeout.flatMap(duplicatesIn)).toEqual([]);

  // Make sure that the run produced the situations that the rules check.
  const reached = new Set(run.arrivals.map(({ destinationId }) => destinationId));
  expect(reached.size).toBe(run.destinations.length);
  expect(run.arrivals.some(({ retryAfterMs }) => retryAfterMs)).toBe(true);
  expect(probesDuring(run.outages[0], run.traces)).not.toEqual([]);
});
