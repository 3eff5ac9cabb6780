import { expect, test } from "vitest";
import { effectiveSettings, toRules } from "../../src/model/effective-settings.ts";
import { NEW_LANE } from "../../src/policy/lane.ts";
import { afterUnsent, leasesEarnedBy, maxLeasesAhead } from "../../src/policy/lease-ahead.ts";
import { onStart, slowStart } from "../../src/policy/pace.ts";

const NOW = 1_000_000;
const HEALTHY = { ...NEW_LANE, proven: true, window: 64 };
const rulesOf = (settings) => toRules(effectiveSettings(settings, {}));

test("a healthy lane allows four leases ahead for each slot", () => {
  expect(maxLeasesAhead(HEALTHY, rulesOf({}), NOW)).toBe(256);
});

test.each([
  ["is unproven", { proven: false }, {}],
  ["has a window below its limit", { window: 63 }, {}],
  ["has just failed", { breaker: { state: "closed", streak: 1 } }, {}],
  ["is held", { heldUntil: NOW + 1 }, {}],
  ["is slowed down", { pace: slowStart(NEW_LANE.pace, NOW) }, {}],
  ["sends the newest first", { order: { ...NEW_LANE.order, oldestFailures: 5 } }, {}],
  ["has a rate limit", {}, { limits: { perSecond: 5000 } }],
  ["allows one attempt, which a crash would use up", {}, { retry: { maxAttempts: 1 } }],
])("a lane that %s allows none", (_name, state, settings) => {
  expect(maxLeasesAhead({ ...HEALTHY, ...state }, rulesOf(settings), NOW)).toBe(0);
});

test("a slower answer earns fewer leases, and a slow one none", () => {
  expect([0, 30, 60, 125, 126].map(leasesEarnedBy)).toEqual([4, 4, 2, 1, 0]);
});

test("a lease that is given back is not counted as a request that the receiver took", () => {
  const started = { ...HEALTHY, unanswered: 3, pace: onStart(NEW_LANE.pace, 3, NOW) };

  const after = afterUnsent(started, started.epoch, true, NOW);

  expect([after.unanswered, after.pace.round.requests]).toEqual([2, 2]);
});
