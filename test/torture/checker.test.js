import { describe, expect, test } from "vitest";
import { RULES } from "./checker/check.js";
import { recordOf, rulesBrokenBy } from "./made-up-record.js";

const ok = (at, more) => ({ at, status: 200, ...more });
const failed = (at, more) => ({ at, status: 500, ...more });
const story = (...tries) => ({ tries });
const one = (tries, delivery) => recordOf([{ tries, delivery }]);

const UNSTORED = { tries: [], delivery: null };
const UNKNOWN = { outcome: "unknown", id: null };
const KILL = { kind: "kill worker", isGraceful: false, startedAt: 150, endedAt: 900 };
const INTERRUPTED = { error: "interrupted" };
const LOST = { error: "interrupted", isLost: true };
const ASKS_FOR_A_SECOND = { arrival: { retryAfterMs: 1000 } };

const dead = (reason) => ({ status: "dead", reason });
const around = (fault, ...tries) => recordOf([{ tries }], { faults: [fault] });
const keyed = (orderingKey, ...tries) => ({ tries, event: { orderingKey } });

function duringOutage(...stories) {
  const outage = { destinationId: "shop", from: 1000, to: 5000, cooldownMs: 200 };
  return recordOf(stories, { outages: [outage] });
}

function atTenASecond(tryOf) {
  const stories = Array.from({ length: 12 }, (_, index) => story(tryOf(index)));
  return recordOf(stories, { destination: { perSecond: 10 } });
}

function whilePaused(at) {
  return recordOf([story(ok(at))], { destination: { startsPaused: true }, resumedAt: 500 });
}

function storedTwice() {
  const record = one([ok(100)]);
  record.deliveries.push({ ...record.deliveries[0], eventId: "evt_again" });
  return record;
}

const BREACHES = {
  "an acknowledged event is stored": {
    "an event that vanished": recordOf([UNSTORED]),
    "an event under another id": one([ok(100)], { eventId: "evt_other" }),
  },
  "nothing is invented or stored twice": {
    "two events for one idempotency key": storedTwice(),
    "a row that was rolled back": recordOf([
      { tries: [ok(100)], event: { outcome: "rolled-back" } },
    ]),
    "an event of another type": recordOf([{ tries: [ok(100)], event: { type: "refund" } }]),
  },
  "a batch is all or nothing": {
    "half a batch": recordOf([
      { tries: [ok(100)], event: UNKNOWN },
      { ...UNSTORED, event: UNKNOWN },
    ]),
  },
  "every delivery ends as it should": {
    "a delivery that is stuck": one([failed(100)], { status: "pending" }),
    "a row left in the outbox": recordOf([], { leftInOutbox: 1 }),
    "a success that no receiver gave": one([failed(100)]),
    "a dead letter with attempts to spare": one([failed(100)], dead("exhausted")),
    "a dead letter that was never rejected": one([failed(100)], dead("rejected")),
    "a dead letter that had succeeded": one([failed(1), failed(50), ok(99)], dead("exhausted")),
  },
  "no process crashes": {
    "an exit that no fault caused": recordOf([], { crashes: ["exit 1"] }),
  },
  "bytes, id and signature are right": {
    "changed bytes": one([ok(100, { arrival: { isIntact: false } })]),
    "a bad signature": one([ok(100, { arrival: { isSigned: false } })]),
    "a new id on a retry": one([failed(100), ok(200, { arrival: { webhookId: "evt_new" } })]),
  },
  "no attempt comes before Retry-After": {
    "a retry 1 ms early": one([failed(100, ASKS_FOR_A_SECOND), ok(1104)]),
  },
  "maxAttempts is a hard cap": {
    "one request too many": one([failed(100), failed(200), failed(300), ok(400)]),
  },
  "the history is what happened": {
    "one attempt sent twice": recordOf([story(ok(100))], {
      arrivals: [...one([ok(100)]).arrivals, ...one([ok(200)]).arrivals],
    }),
    "a request that is not on record": one([ok(100)], { attempts: [], attemptCount: 0 }),
    "another attempt's answer": one([failed(100, { attempt: { statusCode: 503 } }), ok(200)]),
  },
  "waiting costs no attempts": {
    "an attempt that was never made": one([failed(100, LOST), ok(200)]),
    "one lost to a clean shutdown": around(
      { ...KILL, isGraceful: true },
      failed(100, LOST),
      ok(9000),
    ),
    "a count above the history": one([ok(100)], { attemptCount: 2 }),
  },
  "a duplicate has a cause": {
    "one with no fault": one([ok(100, INTERRUPTED), ok(9000)]),
    "one long after a fault": around(KILL, ok(20_000, INTERRUPTED), ok(29_000)),
    "one after a success was recorded": around(KILL, ok(100), ok(9000)),
    "one after a timeout that came too soon": one([
      ok(100, { error: "timeout", attempt: { durationMs: 500 } }),
      ok(700),
    ]),
  },
  "concurrency is kept": {
    "three at once": recordOf([story(ok(100)), story(ok(101)), story(ok(102))]),
  },
  "perSecond is kept": {
    "twelve in a second": atTenASecond((index) => ok(100 + index * 80)),
  },
  "a paused destination gets nothing": {
    "a request before the resume": whilePaused(499),
  },
  "an unclosed breaker admits only probes": {
    "two probes at once": duringOutage(
      story(failed(100), failed(2000), ok(6000)),
      story(failed(200), failed(2001), ok(7000)),
    ),
    "a probe within the cooldown": duringOutage(
      story(failed(2000), ok(6000)),
      story(failed(2100), ok(7000)),
    ),
  },
  "keys stay in order": {
    "a later event first": recordOf([keyed("a", ok(200)), keyed("a", ok(100))]),
    "two at once": recordOf([keyed("a", ok(100)), keyed("a", ok(102))]),
    "one between another's attempts": recordOf([
      keyed("a", failed(100), ok(300)),
      keyed("a", ok(200)),
    ]),
  },
};

const ALLOWED = {
  "retries that end in success": one([failed(100), failed(200), ok(300)]),
  "a dead letter out of attempts": one([failed(1), failed(50), failed(99)], dead("exhausted")),
  "a dead letter that was rejected": one([{ at: 100, status: 422 }], dead("rejected")),
  "an unacknowledged batch that was not stored": recordOf([{ ...UNSTORED, event: UNKNOWN }]),
  "a retry right on Retry-After": one([failed(100, ASKS_FOR_A_SECOND), ok(1105)]),
  "an early retry when Retry-After was never heard": around(
    KILL,
    failed(100, { ...ASKS_FOR_A_SECOND, error: "reset" }),
    ok(200),
  ),
  "a duplicate around a fault": around(KILL, ok(100, INTERRUPTED), ok(9000)),
  "a duplicate after a whole timeout": one([ok(100, { error: "timeout" }), ok(2200)]),
  "an attempt lost to a fault": around(KILL, failed(100, LOST), ok(9000)),
  "requests that follow each other": recordOf([story(ok(100)), story(ok(101)), story(ok(105))]),
  "requests that only arrive in a bunch": atTenASecond((index) =>
    ok(2000 + index * 10, { attempt: { startedAt: index * 100 } }),
  ),
  "a request after the resume": whilePaused(500),
  "probes a cooldown apart": duringOutage(
    story(failed(2000), ok(6000)),
    story(failed(2205), ok(7000)),
  ),
  "keys that overtake each other": recordOf([keyed("a", ok(200)), keyed("b", ok(100))]),
  "a timed-out attempt that arrives late": recordOf([
    keyed("a", failed(9000, { error: "timeout", attempt: { startedAt: 100 } }), ok(2200)),
    keyed("a", ok(2300)),
  ]),
};

describe.each(Object.keys(RULES))("the rule that %s", (rule) => {
  test.each(Object.entries(BREACHES[rule]))("is the one to catch %s", (_name, record) => {
    expect(rulesBrokenBy(record)).toEqual([rule]);
  });
});

test.each(Object.entries(ALLOWED))("the checker allows %s", (_name, record) => {
  expect(rulesBrokenBy(record)).toEqual([]);
});
