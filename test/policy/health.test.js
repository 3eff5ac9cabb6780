import { expect, test } from "vitest";
import { NO_PENDING_ALERTS, takeHealthAlert } from "../../src/policy/alerts.ts";
import {
  degradedUntil,
  failingSince,
  recordDeath,
  recordFailure,
  recordSuccess,
} from "../../src/policy/health.ts";

const MINUTE = 60_000;
const START = 1000 * MINUTE;

function fail(record, at, { errorKind = null, isOvertaken = false } = {}) {
  const failure = { at, statusCode: errorKind ? null : 500, errorKind, message: "It failed." };
  recordFailure(record, failure, { startedAt: at - 10, isOvertaken });
  return record;
}

function succeed(record, count, at) {
  for (let done = 0; done < count; done += 1) recordSuccess(record, 10, at);
  return record;
}

test("three failures in a row are failing since the first, until a success", () => {
  const record = fail(fail({}, START), START + 1);
  expect(failingSince(record)).toBeNull();
  expect(failingSince(fail(record, START + 2))).toBe(START - 10);
  expect(failingSince(succeed(record, 1, START + 3))).toBeNull();
});

test("slow failures that later requests have overtaken are no streak", () => {
  const record = succeed({}, 100, START);
  for (const at of [1, 2, 3]) fail(record, START + at, { errorKind: "timeout", isOvertaken: true });
  expect([failingSince(record), degradedUntil(record)]).toEqual([null, 0]);
});

test("a tenth of the attempts is degraded until the failures are five minutes old", () => {
  expect(degradedUntil(fail(succeed({}, 10, START), START))).toBe(0);
  expect(degradedUntil(fail(succeed({}, 9, START), START))).toBe(START + 5 * MINUTE);
  expect(degradedUntil(succeed(fail({}, START), 5, START + 3 * MINUTE))).toBe(START + 5 * MINUTE);

  const afterOldSuccesses = fail(succeed({}, 1000, START), START + 5 * MINUTE);
  expect(degradedUntil(afterOldSuccesses)).toBe(START + 10 * MINUTE);
});

test("one death is degraded among any number of successes, and so is a last timeout", () => {
  const bereaved = succeed({}, 1000, START);
  recordDeath(bereaved, START + 7);
  expect(degradedUntil(bereaved)).toBe(START + 7 + 5 * MINUTE);

  const hanging = fail(succeed({}, 1000, START), START + 7, { errorKind: "timeout" });
  expect(degradedUntil(hanging)).toBe(START + 7 + 5 * MINUTE);
  expect(degradedUntil(succeed(hanging, 1, START + 8))).toBe(0);
});

test("a receiver that is known to be slow gets longer before it counts as hanging", () => {
  const record = {};
  recordSuccess(record, 8000, START);
  expect(record.stallMs).toBe(16_000);
  expect(succeed(record, 20, START).stallMs).toBeUndefined();
});

test("the record of a healthy lane stays small", () => {
  const record = {};
  for (let minute = 0; minute < 100; minute += 1) succeed(record, 100, START + minute * MINUTE);
  expect(JSON.stringify(record).length).toBeLessThan(100);
});

test("the failing alert waits a minute after a resume, and after the breaker closes", () => {
  const facts = { failingAt: START, isBreakerClosed: true, activeSince: 0 };
  const now = START + 10 * MINUTE;
  const take = (state, changes) => takeHealthAlert(state, { ...facts, ...changes }, now);

  expect(take(NO_PENDING_ALERTS).alerts).toEqual([{ type: "destination.failing" }]);
  for (const changes of [{ activeSince: null }, { isBreakerClosed: false }]) {
    expect(take(NO_PENDING_ALERTS, changes)).toMatchObject({ alerts: [], dueAt: Infinity });
  }
  const later = { alerts: [], dueAt: now + MINUTE };
  expect(take(NO_PENDING_ALERTS, { activeSince: now })).toMatchObject(later);
  expect(take({ ...NO_PENDING_ALERTS, closedAt: now })).toMatchObject(later);
});
