import { describe, expect, test } from "vitest";
import { RULES } from "./checker/check.js";
import { buildRecord, rulesBrokenBy } from "./record-builder.js";

const ok = (at, more) => ({ at, status: 200, ...more });
const failed = (at, more) => ({ at, status: 500, ...more });
const trace = (...tries) => ({ tries });
const singleDelivery = (tries, delivery) => buildRecord([{ tries, delivery }]);

const UNSTORED = { tries: [], delivery: null };
const UNKNOWN = { outcome: "unknown", id: null };
const KILL = { kind: "kill worker", isGraceful: false, startedAt: 150, endedAt: 900 };
const INTERRUPTED = { error: "interrupted" };
const LOST = { error: "interrupted", isLost: true };
const RETRY_AFTER_ONE_SECOND = { arrival: { retryAfterMs: 1000 } };

const dead = (reason) => ({ status: "dead", reason });
const withFault = (fault, ...tries) => buildRecord([{ tries }], { faults: [fault] });
const keyed = (orderingKey, ...tries) => ({ tries, event: { orderingKey } });

function duringOutage(...traces) {
  const outage = { destinationId: "shop", from: 1000, to: 5000, cooldownMs: 200 };
  return buildRecord(traces, { outages: [outage] });
}

function limitedToTenPerSecond(tryOf) {
  const traces = Array.from({ length: 12 }, (_, index) => trace(tryOf(index)));
  return buildRecord(traces, { destination: { perSecond: 10 } });
}

function whilePaused(at) {
  return buildRecord([trace(ok(at))], { destination: { startsPaused: true }, resumedAt: 500 });
}

function storedTwice() {
  const record = singleDelivery([ok(100)]);
  record.deliveries.push({ ...record.deliveries[0], eventId: "evt_again" });
  return record;
}

const VIOLATIONS = {
  "an acknowledged event is stored": {
    "an event that vanished": buildRecord([UNSTORED]),
    "an event under another id": singleDelivery([ok(100)], { eventId: "evt_other" }),
  },
  "nothing is invented or stored twice": {
    "an event that its filter leaves out": buildRecord([trace(ok(100))], {
      destination: { takes: () => false },
    }),
    "two events for one idempotency key": storedTwice(),
    "a row that was rolled back": buildRecord([
      { tries: [ok(100)], event: { outcome: "rolled-back" } },
    ]),
    "an event of another type": buildRecord([{ tries: [ok(100)], event: { type: "refund" } }]),
  },
  "a batch is all or nothing": {
    "half a batch": buildRecord([
      { tries: [ok(100)], event: UNKNOWN },
      { ...UNSTORED, event: UNKNOWN },
    ]),
  },
  "every delivery ends as it should": {
    "a delivery that is stuck": singleDelivery([failed(100)], { status: "pending" }),
    "a row left in the outbox": buildRecord([], { leftInOutbox: 1 }),
    "a success that no receiver gave": singleDelivery([failed(100)]),
    "a dead letter with attempts to spare": singleDelivery([failed(100)], dead("exhausted")),
    "a dead letter that was never rejected": singleDelivery([failed(100)], dead("rejected")),
    "a dead letter that had succeeded": singleDelivery(
      [failed(1), failed(50), ok(99)],
      dead("exhausted"),
    ),
  },
  "no process crashes": {
    "an exit that no fault caused": buildRecord([], { crashes: ["exit 1"] }),
  },
  "bytes, id and signature are right": {
    "changed bytes": singleDelivery([ok(100, { arrival: { isIntact: false } })]),
    "a bad signature": singleDelivery([ok(100, { arrival: { isSigned: false } })]),
    "a new id on a retry": singleDelivery([
      failed(100),
      ok(200, { arrival: { webhookId: "evt_new" } }),
    ]),
  },
  "no attempt comes before Retry-After": {
    "a retry 1 ms early": singleDelivery([failed(100, RETRY_AFTER_ONE_SECOND), ok(1104)]),
  },
  "maxAttempts is a hard cap": {
    "one request too many": singleDelivery([failed(100), failed(200), failed(300), ok(400)]),
  },
  "the history is what happened": {
    "one attempt sent twice": buildRecord([trace(ok(100))], {
      arrivals: [...singleDelivery([ok(100)]).arrivals, ...singleDelivery([ok(200)]).arrivals],
    }),
    "a request that is not on record": singleDelivery([ok(100)], { attempts: [], attemptCount: 0 }),
    "another attempt's answer": singleDelivery([
      failed(100, { attempt: { statusCode: 503 } }),
      ok(200),
    ]),
  },
  "waiting costs no attempts": {
    "an attempt that was never made": singleDelivery([failed(100, LOST), ok(200)]),
    "one lost to a clean shutdown": withFault(
      { ...KILL, isGraceful: true },
      failed(100, LOST),
      ok(9000),
    ),
    "a count above the history": singleDelivery([ok(100)], { attemptCount: 2 }),
  },
  "a duplicate has a cause": {
    "one with no fault": singleDelivery([ok(100, INTERRUPTED), ok(9000)]),
    "one long after a fault": withFault(KILL, ok(20_000, INTERRUPTED), ok(29_000)),
    "one after a success was recorded": withFault(KILL, ok(100), ok(9000)),
    "one after a timeout that came too soon": singleDelivery([
      ok(100, { error: "timeout", attempt: { durationMs: 500 } }),
      ok(700),
    ]),
  },
  "concurrency is kept": {
    "three at once": buildRecord([trace(ok(100)), trace(ok(101)), trace(ok(102))]),
  },
  "a tenant's concurrency is kept": {
    "two at once": buildRecord([trace(ok(100)), trace(ok(101))], {
      destination: { tenant: { name: "acme", limits: { concurrency: 1 } } },
    }),
  },
  "an erasure leaves nothing": {
    "events that remain": buildRecord([], { erasures: [{ tenant: "acme", left: ["events"] }] }),
  },
  "perSecond is kept": {
    "twelve in a second": limitedToTenPerSecond((index) => ok(100 + index * 80)),
  },
  "a paused destination gets nothing": {
    "a request before the resume": whilePaused(499),
  },
  "an unclosed breaker admits only probes": {
    "two probes at once": duringOutage(
      trace(failed(100), failed(2000), ok(6000)),
      trace(failed(200), failed(2001), ok(7000)),
    ),
    "a probe within the cooldown": duringOutage(
      trace(failed(2000), ok(6000)),
      trace(failed(2100), ok(7000)),
    ),
  },
  "keys stay in order": {
    "a later event first": buildRecord([keyed("a", ok(200)), keyed("a", ok(100))]),
    "two at once": buildRecord([keyed("a", ok(100)), keyed("a", ok(102))]),
    "one between another's attempts": buildRecord([
      keyed("a", failed(100), ok(300)),
      keyed("a", ok(200)),
    ]),
  },
};

const ALLOWED = {
  "retries that end in success": singleDelivery([failed(100), failed(200), ok(300)]),
  "a dead letter out of attempts": singleDelivery(
    [failed(1), failed(50), failed(99)],
    dead("exhausted"),
  ),
  "a dead letter that was rejected": singleDelivery([{ at: 100, status: 422 }], dead("rejected")),
  "an unacknowledged batch that was not stored": buildRecord([{ ...UNSTORED, event: UNKNOWN }]),
  "a retry right on Retry-After": singleDelivery([failed(100, RETRY_AFTER_ONE_SECOND), ok(1105)]),
  "an early retry when Retry-After was never received": withFault(
    KILL,
    failed(100, { ...RETRY_AFTER_ONE_SECOND, error: "reset" }),
    ok(200),
  ),
  "a duplicate around a fault": withFault(KILL, ok(100, INTERRUPTED), ok(9000)),
  "a duplicate after a whole timeout": singleDelivery([ok(100, { error: "timeout" }), ok(2200)]),
  "an attempt lost to a fault": withFault(KILL, failed(100, LOST), ok(9000)),
  "requests that follow each other": buildRecord([trace(ok(100)), trace(ok(101)), trace(ok(105))]),
  "requests that only arrive in a bunch": limitedToTenPerSecond((index) =>
    ok(2000 + index * 10, { attempt: { startedAt: index * 100 } }),
  ),
  "a request after the resume": whilePaused(500),
  "probes a cooldown apart": duringOutage(
    trace(failed(2000), ok(6000)),
    trace(failed(2205), ok(7000)),
  ),
  "keys that overtake each other": buildRecord([keyed("a", ok(200)), keyed("b", ok(100))]),
  "a timed-out attempt that arrives late": buildRecord([
    keyed("a", failed(9000, { error: "timeout", attempt: { startedAt: 100 } }), ok(2200)),
    keyed("a", ok(2300)),
  ]),
};

describe.each(Object.keys(RULES))("the rule that %s", (rule) => {
  test.each(Object.entries(VIOLATIONS[rule]))("is the one to catch %s", (_name, record) => {
    expect(rulesBrokenBy(record)).toEqual([rule]);
  });
});

test.each(Object.entries(ALLOWED))("the checker allows %s", (_name, record) => {
  expect(rulesBrokenBy(record)).toEqual([]);
});
