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

export function answer(statusCode, afterMs) {
  return { outcome: { kind: "response", statusCode, retryAfter: [] }, afterMs };
}

/** Traffic that is all waiting at the start. */
export function backlogOf(count) {
  return (event) => (event < count ? 0 : Number.MAX_SAFE_INTEGER);
}

/** Runs a lane against any traffic and receiver, and keeps what it did. */
export function record({ traffic, receiver, forMs, seed = 1, rules = rulesWith() }) {
  const log = { requestsAt: [], successes: [], hasOpened: false };
  const watcher = {
    accepted() {},
    requested: (now) => log.requestsAt.push(now),
    finished(now, { startedAt, attempts }, ending) {
      if (ending === "succeeded") log.successes.push({ delayMs: now - startedAt, attempts });
    },
    laneChanged(_now, lane) {
      log.hasOpened ||= lane.breaker.state !== "closed";
    },
    isOver: (now) => now >= forMs,
  };
  sendThroughLane({ rules, traffic, receiver, random: seededRandom(seed), watcher });
  return log;
}
