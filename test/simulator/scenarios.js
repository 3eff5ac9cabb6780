import { seededRandom } from "../../src/policy/random.ts";
import { sendThroughLane } from "../../src/simulator/lane-sender.ts";
import { rulesWith } from "../policy/lane-fixtures.js";

export function scenarioWith(changes = {}) {
  return {
    outageMs: 600_000,
    eventsPerSecond: 50,
    capacity: 200,
    burst: 20,
    coldStartMs: 0,
    latencyMs: 20,
    refusalStatus: 503,
    retryAfterMs: null,
    failureShare: 0,
    failureStatus: 500,
    seed: 1,
    ...changes,
  };
}

export function responseAfter(statusCode, afterMs) {
  return { result: { kind: "response", statusCode, retryAfter: [] }, afterMs };
}

/** Traffic in which all `count` events are accepted at time 0. */
export function backlogOf(count) {
  return (event) => (event < count ? 0 : Number.MAX_SAFE_INTEGER);
}

/** Runs a lane against the given traffic and receiver, and returns a log of what the lane did. */
export function runLane({ traffic, receiver, forMs, seed = 1, rules = rulesWith() }) {
  const log = { requestsAt: [], successes: [], hasOpened: false };
  const observer = {
    onAccepted() {},
    onRequest: (now) => log.requestsAt.push(now),
    onFinished(now, { startedAt, attempts }, status) {
      if (status === "succeeded") log.successes.push({ delayMs: now - startedAt, attempts });
    },
    onLaneChanged(_now, lane) {
      log.hasOpened ||= lane.breaker.state !== "closed";
    },
    shouldStop: (now) => now >= forMs,
  };
  sendThroughLane({ rules, traffic, receiver, random: seededRandom(seed), observer });
  return log;
}
