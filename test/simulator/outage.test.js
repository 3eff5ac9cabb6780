import { describe, expect, test } from "vitest";
import { randomAt, seededRandom } from "../../src/policy/random.ts";
import { PeakCounter } from "../../src/simulator/peak-counter.ts";
import { modelReceiver } from "../../src/simulator/receiver.ts";
import { outageEndsAt, spareCapacity, stepMsOf } from "../../src/simulator/scenario.ts";
import { run } from "../../src/simulator/simulate.ts";
import { strategiesFor } from "../../src/simulator/strategies.ts";
import { steadyTraffic } from "../../src/simulator/traffic.ts";
import { rulesWith } from "../policy/lane-fixtures.js";
import { backlogOf, responseAfter, runLane, scenarioWith } from "./scenarios.js";

const LANE = strategiesFor(rulesWith()).find((strategy) => strategy.id === "lane");
const SEEDS = [1, 2, 3];

function runOutage(changes) {
  const scenario = scenarioWith(changes);
  const result = run(scenario, LANE);
  const minClearingMs = (1000 * result.backlogAtFirstSuccess) / spareCapacity(scenario);
  return {
    ...result,
    minClearingMs,
    stepMs: stepMsOf(scenario),
    firstSuccessAt: outageEndsAt(scenario) + result.firstSuccessAfterMs,
    clearingRatio: (result.clearedAfterMs - result.firstSuccessAfterMs) / minClearingMs,
  };
}

function longestFirstTryMs({ successes }) {
  const firstTries = successes.filter((success) => success.attempts === 1);
  return firstTries.reduce((longest, { delayMs }) => Math.max(longest, delayMs), 0);
}

function flakyReceiver(seed, success, failure) {
  const random = seededRandom(seed + 1000);
  return () => (random() < 0.2 ? failure : success);
}

function expectRandomFailuresToBeTolerated(success, failure) {
  const largeBacklog = {
    traffic: backlogOf(1e6),
    forMs: success.afterMs === 200 ? 30_000 : 10_000,
  };
  const healthy = runLane({ ...largeBacklog, receiver: () => success });

  for (const seed of SEEDS) {
    const log = runLane({ ...largeBacklog, receiver: flakyReceiver(seed, success, failure), seed });

    expect(log.hasOpened).toBe(false);
    expect(log.successes.length / healthy.successes.length).toBeGreaterThan(0.6);
  }
}

describe.each([1, 20, 200])("with default settings and a latency of %i ms", (latencyMs) => {
  test.each([
    [503, 600_000],
    [429, 600_000],
    [503, 60_000],
    [429, 60_000],
  ])("a receiver that refuses with %i is spared in and after %i ms down", (status, outageMs) => {
    for (const seed of SEEDS) {
      const result = runOutage({ latencyMs, refusalStatus: status, outageMs, seed });

      expect(result.requestsWhileDown).toBeLessThan(70);
      expect(result).toMatchObject({ deadLetters: 0, breakerOpenings: 1 });
      expect(result.clearingRatio).toBeGreaterThan(0.95);
      const isLong = outageMs === 600_000;
      expect(result.clearingRatio).toBeLessThan(isLong ? 1.1 : 1.5);
      expect(result.failedAfter / result.requestsAfter).toBeLessThan(isLong ? 0.05 : 0.15);
      expect(result.peakPerSecondAfter).toBeLessThan(400);
    }
  });

  test.each([500, 503])("random failures with %i leave most of the rate", (status) => {
    expectRandomFailuresToBeTolerated(
      responseAfter(200, latencyMs),
      responseAfter(status, latencyMs),
    );
  });

  test.each(SEEDS)("rare poison payloads delay no other, across a pause (seed %i)", (seed) => {
    const steady = steadyTraffic(50, seed);
    const log = runLane({
      traffic: (event) => steady(event) + (event < 10_000 ? 0 : 1_800_000),
      receiver: (_now, event) => responseAfter(randomAt(seed, event) < 0.01 ? 500 : 200, latencyMs),
      forMs: 2_100_000,
    });

    expect(log.hasOpened).toBe(false);
    expect(log.successes.length).toBeGreaterThan(14_500);
    // A new lane's concurrency window takes one round trip to grow.
    expect(longestFirstTryMs(log)).toBeLessThan(2 * latencyMs + 30);
  });
});

describe.each([5, 20, 200])("among successes that take %i ms", (latencyMs) => {
  test.each([500, 503])("instant random %i leave most of the rate", (status) => {
    expectRandomFailuresToBeTolerated(responseAfter(200, latencyMs), responseAfter(status, 1));
  });
});

test("a receiver that counts requests in whole seconds is not taken to be down each second", () => {
  const counts = new Map();
  function receiver(now) {
    const second = Math.floor(now / 1000);
    counts.set(second, (counts.get(second) ?? 0) + 1);
    return counts.get(second) > 200 ? responseAfter(429, 1) : responseAfter(200, 20);
  }
  const { successes } = runLane({ traffic: backlogOf(1e6), receiver, forMs: 120_000 });
  expect(successes.length / 120).toBeGreaterThan(0.75 * 200);
});

test("deliveries that wait out an outage have made no attempt", () => {
  const receiver = modelReceiver(scenarioWith({ capacity: 1e5, burst: 1000 }), seededRandom(1));
  const { successes } = runLane({ traffic: steadyTraffic(50, 1), receiver, forMs: 900_000 });

  const waited = successes.filter((success) => success.delayMs > 60_000);
  expect(waited.length).toBeGreaterThan(25_000);
  expect(waited.filter(({ attempts }) => attempts > 1).length).toBeLessThanOrEqual(100);
});

test.each([1, 20, 200])("a capacity limit is found through random 503s (%i ms)", (latencyMs) => {
  const flakiness = { failureShare: 0.2, failureStatus: 503 };
  for (const seed of SEEDS) {
    const result = runOutage({ ...flakiness, latencyMs, seed });

    // Ignore the last 100 deliveries: they wait for their own backoff, not for the lane's pace.
    const draining = result.timeline.filter((step) => step.waiting > 100);
    const drainedAt = (result.timeline.indexOf(draining.at(-1)) + 2) * result.stepMs;

    expect((drainedAt - result.firstSuccessAt) / result.minClearingMs).toBeLessThan(1.25);
    expect(result.failedAfter / result.requestsAfter).toBeLessThan(0.2 + 0.15);
  }
});

test("a receiver that refuses with Retry-After is not held over and over", () => {
  const result = runOutage({ outageMs: 60_000, refusalStatus: 429, retryAfterMs: 1000 });
  expect(result.clearingRatio).toBeGreaterThan(1);
  expect(result.clearingRatio).toBeLessThan(2);
  expect(result.breakerOpenings).toBe(1);
});

test.each([2, 10, 50])("random 503s barely delay a lane with %i events a second", (rate) => {
  for (const seed of SEEDS) {
    const receiver = flakyReceiver(seed, responseAfter(200, 20), responseAfter(503, 20));
    const log = runLane({ traffic: steadyTraffic(rate, seed), receiver, forMs: 600_000 });
    expect(longestFirstTryMs(log)).toBeLessThan(5000);
  }
});

test.each([1, 10, 100, 1000])("a limit of %i a second is reached and kept", (perSecond) => {
  const { requestsAt } = runLane({
    traffic: backlogOf(1e6),
    receiver: () => responseAfter(200, 5),
    rules: rulesWith({ limits: { perSecond } }),
    forMs: 30_000,
  });
  const peak = new PeakCounter(1000);
  for (const at of requestsAt) peak.add(at);

  expect(requestsAt.length / 30).toBeGreaterThan(0.99 * perSecond);
  expect(peak.max).toBeLessThanOrEqual(1.06 * perSecond + 1);
});
