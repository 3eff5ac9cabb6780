import { describe, expect, test } from "vitest";
import { catchesUpInTime, measure, staysPrompt } from "../../src/simulator/mixes/measure.ts";
import { generateMix } from "../../src/simulator/mixes/mix.ts";
import { runMix } from "../../src/simulator/mixes/run-mix.ts";
import { rulesWith } from "../policy/lane-fixtures.js";

// A quick part of `npm run bench:mixes`, which runs thousands of seeds.

const rules = rulesWith();
const MIXES = Array.from({ length: 150 }, (_, index) => generateMix(index + 1, rules.timeoutMs));
const NO_LIMIT = { perSecond: 100_000, burstSeconds: 1, status: 503, retryAfterSeconds: null };

const measured = (mix, sender = "lane") => measure(runMix(mix, sender, rules), rules);
const holds = (measures) => catchesUpInTime(measures) && staysPrompt(measures);
const seedsThatMiss = (mixes) =>
  mixes.filter((mix) => !holds(measured(mix))).map(({ seed }) => seed);

function mixWith(changes) {
  return {
    seed: 1,
    eventsPerSecond: 20,
    latencyMs: 5,
    rateLimit: NO_LIMIT,
    troubles: [],
    troubleStartsAt: 10_000,
    healthyAt: 30_000,
    badEvents: null,
    ...changes,
  };
}

test("a seed always gives the same mix and the same run", () => {
  expect(generateMix(7, rules.timeoutMs)).toEqual(MIXES[6]);
  expect(measured(MIXES[6])).toEqual(measured(MIXES[6]));
});

describe("a lane catches up within 1.5 times the least time and 10 s, and stays prompt", () => {
  test("after any mix of troubles", () => {
    const mixes = MIXES.filter(({ badEvents }) => !badEvents);
    expect(mixes.length).toBeGreaterThan(50);
    expect(seedsThatMiss(mixes)).toEqual([]);
  });

  test("beside any bad events that fail quickly, if the receiver has room for them", () => {
    const failing = MIXES.filter(({ badEvents }) => badEvents && badEvents.failure !== "hang");
    const mixes = failing
      .slice(0, 25)
      .map((mix) => ({ ...mix, troubles: [], rateLimit: NO_LIMIT }));
    expect(mixes).toHaveLength(25);
    expect(seedsThatMiss(mixes)).toEqual([]);
  });

  test.each([0, 700, 1400, 2100, 2800, 3500])(
    "after flapping that ends %i ms into a cycle",
    (ms) => {
      const troubles = [{ kind: "flapping", failure: 503, upMs: 2000, downMs: 2000 }];
      expect(holds(measured(mixWith({ troubles, healthyAt: 30_000 + ms })))).toBe(true);
    },
  );

  test.each([1, 3, 10])("after a receiver has taken only %i a second", (perSecond) => {
    expect(holds(measured(mixWith({ troubles: [{ kind: "low-capacity", perSecond }] })))).toBe(
      true,
    );
  });
});

describe("good events are not held up", () => {
  test.each([500, 503])("by a batch of 1,000 that always get %i", (failure) => {
    const badEvents = { kind: "batch", failure, count: 1000, at: 20_000 };
    const tenSecondsLater = measured(mixWith({ badEvents, healthyAt: 30_000 }));
    expect(tenSecondsLater.catchUpMs).toBe(0);
    expect(tenSecondsLater.p95AfterMs).toBeLessThan(100);
  });

  test("for more than two timeouts and 10 s by a batch of 1,000 that hang", () => {
    const badEvents = { kind: "batch", failure: "hang", count: 1000, at: 20_000 };
    const measures = measured(mixWith({ badEvents, healthyAt: 60_000 }));
    expect(measures.catchUpMs).toBe(0);
    expect(measures.p95AfterMs).toBeLessThan(100);
  });

  test("by one payload in twenty that hangs", () => {
    const badEvents = { kind: "payloads", failure: "hang", share: 0.05 };
    expect(measured(mixWith({ badEvents })).p95AfterMs).toBeLessThan(100);
  });

  test.each([500, 503])("by an event type that is 90%% of all and always gets %i", (failure) => {
    const badEvents = { kind: "type", failure, share: 0.9 };
    expect(measured(mixWith({ badEvents })).p95AfterMs).toBeLessThan(100);
  });
});

test("the measures can fail: a lane with a low rate limit does not catch up", () => {
  const slow = rulesWith({ limits: { perSecond: 21 } });
  const mix = mixWith({ troubles: [{ kind: "down", failure: 503 }] });
  expect(catchesUpInTime(measure(runMix(mix, "lane", slow), rules))).toBe(false);
});

test("after an outage a lane is sooner than timers, with far fewer failed requests", () => {
  const mix = mixWith({ troubles: [{ kind: "down", failure: 503 }], healthyAt: 130_000 });
  const [lane, timers] = [measured(mix), measured(mix, "timers")];

  expect(lane.p95OfTroubleMs).toBeLessThan(timers.p95OfTroubleMs);
  expect(lane.failedRequests).toBeLessThan(timers.failedRequests / 100);
});
