import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { admits, start } from "../../src/policy/admission.ts";
import { NEW_LANE } from "../../src/policy/lane.ts";
import { rulesWith, settle } from "./lane-fixtures.js";

const rules = rulesWith();
const healthy = settle(NEW_LANE, 200, 0, { times: 100 });
const opened = settle(healthy, 500, 1000, { times: 20 });
const probing = start(opened, 1, rules, 3000);
const recovered = settle(probing, 200, 3010);

describe("the breaker", () => {
  test.each([500, 503, 429, 302, "timeout", "refused"])("opens after 20 of %s", (status) => {
    expect(settle(healthy, status, 1, { times: 19 }).breaker.state).toBe("closed");
    expect(settle(healthy, status, 1, { times: 20 }).breaker.state).toBe("open");
  });

  test.each(["interrupted", "blocked"])("is not moved by a request that was %s", (error) => {
    expect(settle(healthy, error, 1, { times: 50 })).toEqual(healthy);
  });

  test("sends nothing after 20 failures, and opens when the rest in flight have failed", () => {
    const waiting = settle(start(healthy, 64, rules, 1), 500, 2, { times: 20 });

    expect(admits(waiting, rules, 44, 5000)).toBe(0);
    expect(settle(waiting, 200, 3).breaker).toEqual({ state: "closed", streak: 0 });
    expect(settle(waiting, 500, 3, { times: 44 }).breaker.state).toBe("open");
  });

  test("takes a rejection as a sign of life", () => {
    expect(settle(probing, 400, 3010).breaker.state).toBe("closed");
  });

  test("closes into a slow start", () => {
    expect(recovered).toMatchObject({ window: 4, proven: true, pace: { perSecond: 10 } });
  });

  test("ignores requests that started before its last transition", () => {
    expect(settle(probing, 200, 3010, { epoch: healthy.epoch })).toEqual(probing);
  });

  test("never opens when it is turned off", () => {
    const options = { times: 500, rules: rulesWith({ breaker: false }) };
    expect(settle(healthy, 500, 1, options).breaker.state).toBe("closed");
  });

  test.each([500, 503, 429])("opens after exactly 3 of %i, whatever came before", (status) => {
    const options = { rules: rulesWith({ breaker: { failures: 3 } }) };

    for (const lane of [start(healthy, 64, rules, 3010), recovered]) {
      expect(settle(lane, status, 3011, { ...options, times: 2 }).breaker.state).toBe("closed");
      expect(settle(lane, status, 3011, { ...options, times: 3 }).breaker.state).toBe("open");
    }
  });
});

describe("a delivery that failed before another succeeded", () => {
  test.each([500, 503, 429, "timeout"])("does not move the lane with another %s", (status) => {
    expect(settle(healthy, status, 1, { times: 50, firstFailedAt: 0 })).toEqual(healthy);
  });

  test("does not reopen the breaker as a probe", () => {
    expect(settle(probing, 500, 3010, { firstFailedAt: 0 }).breaker.state).toBe("half-open");
  });
});

test("Retry-After holds the lane, even from an old request, and never shortens a hold", () => {
  const held = settle(recovered, 429, 4000, { retryAfter: ["30"], epoch: 0 });
  expect(settle(held, 503, 5000, { retryAfter: ["1"] }).heldUntil).toBe(34_000);
});

test("the answers of one batch slow the pace once, however many ask for a hold", () => {
  expect(settle(healthy, 429, 1, { retryAfter: ["1"], times: 10 }).pace.perSecond).toBe(100);
});

test("the window gains one per success up to the limit, and halves on a timeout", () => {
  expect(settle(NEW_LANE, 200, 0, { times: 3 }).window).toBe(7);
  expect(healthy.window).toBe(64);
  expect(settle(healthy, "timeout", 1).window).toBe(32);
  expect(settle(healthy, "timeout", 1, { times: 10 }).window).toBe(1);
});

test("whatever happens, a lane survives JSON and admits a request again in time", () => {
  const step = fc.record({
    status: fc.constantFrom(200, 200, 400, 429, 500, 503, "timeout"),
    afterMs: fc.constantFrom(-3, 0, 1, 40, 700, 90_000),
    times: fc.integer({ min: 1, max: 30 }),
    retryAfter: fc.constantFrom([], [], ["2"]),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
      let lane = NEW_LANE;
      let now = 1000;
      for (const { status, afterMs, ...options } of steps) {
        now += afterMs;
        const started = start(lane, admits(lane, rules, 0, now), rules, now);
        lane = settle(started, status, now, options);
      }
      expect(JSON.parse(JSON.stringify(lane))).toEqual(lane);
      expect(admits(lane, rules, 0, now + 61_000)).toBeGreaterThan(0);
    }),
    { seed: 1 },
  );
});
