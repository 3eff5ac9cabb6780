import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { admits, paceOf } from "../../src/policy/admission.ts";
import { NEW_LANE, withoutSlowdown } from "../../src/policy/lane.ts";
import { afterResults, afterStarts, rulesWith } from "./lane-fixtures.js";

const rules = rulesWith();
const healthy = afterResults(NEW_LANE, 200, 0, { times: 100 });
const opened = afterResults(healthy, 500, 1000, { times: 20 });
const probing = afterStarts(opened, 1, rules, 3000);
const recovered = afterResults(probing, 200, 3010);

describe("the breaker", () => {
  test.each([500, 503, 429, 302, "timeout", "refused"])("opens after 20 of %s", (status) => {
    expect(afterResults(healthy, status, 1, { times: 19 }).breaker.state).toBe("closed");
    expect(afterResults(healthy, status, 1, { times: 20 }).breaker.state).toBe("open");
  });

  test.each(["interrupted", "blocked"])("is not moved by a request that was %s", (error) => {
    expect(afterResults(healthy, error, 1, { times: 50 })).toEqual(healthy);
  });

  test("sends nothing after 20 failures, and opens when the rest in flight have failed", () => {
    const waiting = afterResults(afterStarts(healthy, 64, rules, 1), 500, 2, { times: 20 });

    expect(admits(waiting, rules, 44, 2001)).toBe(0);
    expect(afterResults(waiting, 200, 3).breaker).toEqual({ state: "closed", streak: 0 });
    expect(afterResults(waiting, 500, 3, { times: 44 }).breaker.state).toBe("open");
  });

  test("waits no longer than a cooldown for requests that hang, and then lets one decide", () => {
    const waiting = afterResults(afterStarts(healthy, 30, rules, 1), 500, 2, { times: 20 });
    expect(admits(waiting, rules, 10, 2002)).toBe(1);

    const deciding = afterStarts(waiting, 1, rules, 2002);
    expect(afterResults(deciding, 500, 2003).breaker.state).toBe("open");
    expect(afterResults(deciding, 200, 2003).breaker).toEqual({ state: "closed", streak: 0 });
  });

  test("takes a rejection as a sign of life", () => {
    expect(afterResults(probing, 400, 3010).breaker.state).toBe("closed");
  });

  test("closes into a slow start", () => {
    expect(recovered).toMatchObject({ window: 4, proven: true });
    expect(paceOf(recovered, rules, 3010)).toBe(10);
  });

  test("ignores requests that started before its last transition", () => {
    expect(afterResults(probing, 200, 3010, { epoch: healthy.epoch })).toEqual(probing);
  });

  test("never opens when it is turned off", () => {
    const options = { times: 500, rules: rulesWith({ breaker: false }) };
    expect(afterResults(healthy, 500, 1, options).breaker.state).toBe("closed");
  });

  test.each([500, 503, 429])("opens after exactly 3 of %i, whatever came before", (status) => {
    const options = { rules: rulesWith({ breaker: { failures: 3 } }) };

    for (const lane of [afterStarts(healthy, 64, rules, 3010), recovered]) {
      expect(afterResults(lane, status, 3011, { ...options, times: 2 }).breaker.state).toBe(
        "closed",
      );
      expect(afterResults(lane, status, 3011, { ...options, times: 3 }).breaker.state).toBe("open");
    }
  });
});

describe("a delivery that failed before another succeeded", () => {
  test.each([500, 503, 429, "timeout"])("moves no breaker or window with another %s", (status) => {
    const after = afterResults(healthy, status, 1, { times: 50, firstFailedAt: 0 });
    expect(after).toMatchObject({ breaker: healthy.breaker, window: 64, proven: true });
  });

  test("counts as refused with a 429, but with a 503 only while other retries succeed", () => {
    const refusedOf = (lane, status) =>
      afterResults(lane, status, 9000, { firstFailedAt: 0 }).pace.round.refused;
    const afterGoodRetry = afterResults(healthy, 200, 8000, { firstFailedAt: 0 });

    expect(refusedOf(healthy, 429)).toBe(1);
    expect(refusedOf(healthy, 503)).toBe(0);
    expect(refusedOf(afterGoodRetry, 503)).toBe(1);
  });

  test("does not reopen the breaker as a probe", () => {
    expect(afterResults(probing, 500, 3010, { firstFailedAt: 0 }).breaker.state).toBe("half-open");
  });
});

test("old deliveries that fail while new ones succeed do not open the breaker", () => {
  const OLD = { queuedAt: 1000, times: 64 };
  const taking = afterResults(healthy, 200, 5000);
  const newOneFailed = afterResults(taking, 500, 5001);

  expect(afterResults(taking, 500, 5002, OLD).breaker.state).toBe("closed");
  expect(afterResults(taking, 500, 7000, OLD).breaker.state).toBe("open");
  expect(afterResults(newOneFailed, 500, 5002, OLD).breaker.state).toBe("open");
});

describe("an event type that keeps failing while another succeeds", () => {
  const BAD = { eventType: "refund.made" };
  let learned = healthy;
  for (let now = 1; now <= 6; now++)
    learned = afterResults(afterResults(learned, 500, now, BAD), 200, now);

  test("does not open the breaker, which other types still do", () => {
    expect(afterResults(learned, 500, 10, { ...BAD, times: 100 }).breaker.state).toBe("closed");
    expect(afterResults(learned, 500, 10, { times: 20 }).breaker.state).toBe("open");
  });

  test("opens it again once it has succeeded, or nothing has for a minute", () => {
    const fixed = afterResults(learned, 200, 10, BAD);
    expect(afterResults(fixed, 500, 11, { ...BAD, times: 20 }).breaker.state).toBe("open");
    expect(afterResults(learned, 500, 61_000, { ...BAD, times: 20 }).breaker.state).toBe("open");
  });

  test("is not what an outage makes of every type", () => {
    const back = afterResults(afterResults(healthy, 500, 1, { ...BAD, times: 19 }), 200, 2);
    expect(afterResults(back, 500, 3, { ...BAD, times: 20 }).breaker.state).toBe("open");
  });
});

test("Retry-After holds the lane, even from an old request, and never shortens a hold", () => {
  const held = afterResults(recovered, 429, 4000, { retryAfter: ["30"], epoch: 0 });
  expect(afterResults(held, 503, 5000, { retryAfter: ["1"] }).heldUntil).toBe(34_000);
});

test("the answers of one batch slow the pace once, however many ask for a hold", () => {
  const paceAfter = (times) => afterResults(healthy, 429, 1, { retryAfter: ["1"], times }).pace;
  expect(paceAfter(1).slowdown).not.toBeNull();
  expect(paceAfter(10)).toEqual(paceAfter(1));
});

test("holds with no success between them do not add up to a crawl", () => {
  let lane = healthy;
  for (let now = 0; now < 15_000; now += 1000)
    lane = afterResults(lane, 503, now, { retryAfter: ["1"] });
  expect(paceOf(lane, rulesWith({ breaker: false }), lane.heldUntil)).toBe(10);
});

test("a reset forgets the pace and ends the cooldown, but keeps a hold", () => {
  expect(paceOf(withoutSlowdown(recovered, 3010), rules, 3010)).toBeNull();
  expect(admits(withoutSlowdown(opened, 1001), rules, 0, 1001)).toBe(1);

  const held = afterResults(healthy, 429, 1, { retryAfter: ["60"] });
  expect(admits(withoutSlowdown(held, 2), rules, 0, 2)).toBe(0);
});

test("the window gains one per success up to the limit, and halves on a timeout", () => {
  expect(afterResults(NEW_LANE, 200, 0, { times: 3 }).window).toBe(7);
  expect(healthy.window).toBe(64);
  expect(afterResults(healthy, "timeout", 1).window).toBe(32);
  expect(afterResults(healthy, "timeout", 1, { times: 10 }).window).toBe(2);
});

test("a timeout moves no window or breaker if a later request has succeeded meanwhile", () => {
  const hanging = { startedAt: 1000, times: 30 };
  const afterLater = afterResults(afterResults(healthy, 200, 12_000), "timeout", 16_000, hanging);
  const afterSlow = afterResults(
    afterResults(healthy, 200, 12_000, { startedAt: 999 }),
    "timeout",
    16_000,
    hanging,
  );

  expect(afterLater).toMatchObject({ window: 64, breaker: { state: "closed", streak: 0 } });
  expect(afterSlow.breaker.state).toBe("open");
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
        const started = afterStarts(lane, admits(lane, rules, 0, now), rules, now);
        lane = afterResults(started, status, now, options);
      }
      expect(JSON.parse(JSON.stringify(lane))).toEqual(lane);
      expect(admits(lane, rules, 0, now + 61_000)).toBeGreaterThan(0);
    }),
    { seed: 1 },
  );
});
