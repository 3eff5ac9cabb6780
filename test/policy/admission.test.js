import { expect, test } from "vitest";
import {
  admits,
  blockedUntil,
  nextAdmissionAt,
  unreservedSlots,
} from "../../src/policy/admission.ts";
import { NEW_LANE } from "../../src/policy/lane.ts";
import { afterResults, afterStarts, rulesWith } from "./lane-fixtures.js";

const rules = rulesWith();
const healthy = afterResults(NEW_LANE, 200, 0, { times: 100 });
const opened = afterResults(healthy, 500, 1000, { times: 20 });

test("a lane admits what its window has room for", () => {
  expect(admits(afterStarts(NEW_LANE, 1, rules, 0), rules, 1, 0)).toBe(3);
  expect(admits(healthy, rules, 4, 0)).toBe(60);
});

test("a lowered concurrency applies at once, and a full lane waits for a result", () => {
  const lowered = rulesWith({ limits: { concurrency: 5 } });
  expect(admits(healthy, lowered, 0, 0)).toBe(5);
  expect(admits(healthy, lowered, 9, 0)).toBe(0);
  expect(nextAdmissionAt(healthy, lowered, 9, 0)).toBe(Infinity);
});

test("an open breaker admits nothing until its cooldown ends, and then one probe", () => {
  expect(admits(opened, rules, 0, 2999)).toBe(0);
  expect(nextAdmissionAt(opened, rules, 0, 1500)).toBe(3000);
  expect(admits(opened, rules, 0, 3000)).toBe(1);

  const probing = afterStarts(opened, 1, rules, 3000);
  expect(probing.breaker.state).toBe("half-open");
  expect(admits(probing, rules, 1, 9000)).toBe(0);
});

test("requests that have hung since before the breaker opened do not delay its probe", () => {
  expect(admits(opened, rules, 15, 3000)).toBe(1);
  expect(admits(opened, rulesWith({ limits: { concurrency: 15 } }), 15, 3000)).toBe(0);
});

test("a quarter of the window is reserved for two timeouts after a slow failure", () => {
  const slow = afterResults(healthy, 500, 5000, { startedAt: 0 });
  const quick = afterResults(healthy, 500, 5000, { startedAt: 4500 });

  expect(unreservedSlots(slow, rules, 0, 5000)).toBe(48);
  expect(unreservedSlots(slow, rules, 0, 35_000)).toBe(64);
  expect(unreservedSlots(quick, rules, 0, 5000)).toBe(64);
});

test("a hold that outlasts the cooldown delays the probe", () => {
  const held = afterResults(opened, 503, 1000, { retryAfter: ["60"] });
  expect(blockedUntil(held)).toBe(61_000);
  expect([60_999, 61_000].map((now) => admits(held, rules, 0, now))).toEqual([0, 1]);
});

test("starting requests spends the rate limit", () => {
  const limited = rulesWith({ limits: { perSecond: 100 } });
  const spent = afterStarts(healthy, admits(healthy, limited, 0, 1000), limited, 1000);
  expect(admits(spent, limited, 0, 1009)).toBe(0);
  expect(nextAdmissionAt(spent, limited, 0, 1000)).toBe(1010);
});

test("the last ten requests of a long streak go at ten a second, until one succeeds", () => {
  const admittedAfter = (lane, given = rules) => admits(lane, given, 0, 1000);
  const lateToOpen = rulesWith({ breaker: { failures: 100 } });
  const slowed = afterResults(healthy, 500, 1000, { times: 10 });

  expect(admittedAfter(afterResults(healthy, 500, 1000, { times: 9 }))).toBe(64);
  expect(admittedAfter(slowed)).toBe(1);
  expect(nextAdmissionAt(afterStarts(slowed, 1, rules, 1000), rules, 0, 1000)).toBeGreaterThan(
    1050,
  );
  expect(admittedAfter(afterResults(slowed, 200, 1000))).toBe(64);
  expect(admittedAfter(slowed, lateToOpen)).toBe(64);
});
