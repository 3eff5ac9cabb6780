import { check } from "./checker/check.js";

export const TIMEOUT_MS = 2000;

const DESTINATION = {
  id: "shop",
  eventTypes: ["order"],
  timeoutMs: TIMEOUT_MS,
  maxAttempts: 3,
  concurrency: 2,
  perSecond: null,
  breaker: { probes: 1 },
};

/**
 * Builds the record of an imaginary run with one destination, for testing the checker. Each trace
 * lists its `tries`, from which both the receiver's arrivals and the gateway's attempts are
 * derived. A try has `{ at, status, tookMs }` as the receiver saw it, `error` if the gateway got no
 * response, and `isLost` if the request never arrived. `event`, `delivery`, `arrival` and `attempt`
 * override fields of the generated objects.
 */
export function buildRecord(traces, { destination, ...rest } = {}) {
  return {
    destinations: [{ ...DESTINATION, ...destination }],
    events: traces.map(eventOf),
    deliveries: traces.flatMap(deliveriesOf),
    arrivals: traces.flatMap(arrivalsOf),
    faults: [],
    outages: [],
    erasures: [],
    crashes: [],
    leftInOutbox: 0,
    resumedAt: 0,
    ...rest,
  };
}

export function rulesBrokenBy(record) {
  return check(record).findings.map(({ rule }) => rule);
}

function eventOf({ event }, serial) {
  const id = `evt_${serial}`;
  return { serial, id, type: "order", submission: 0, outcome: "acknowledged", ...event };
}

function deliveriesOf({ tries, delivery }, serial) {
  if (delivery === null) return [];

  const attempts = tries.map(({ at, status, error = null, attempt }, index) => ({
    number: index + 1,
    startedAt: at - 1,
    durationMs: TIMEOUT_MS,
    statusCode: error ? null : status,
    error,
    ...attempt,
  }));
  const finalState = { status: "succeeded", reason: null, attemptCount: attempts.length };
  return {
    serial,
    eventId: `evt_${serial}`,
    destinationId: "shop",
    attempts,
    ...finalState,
    ...delivery,
  };
}

function arrivalsOf({ tries }, serial) {
  return tries.flatMap(({ at, status, tookMs = 5, isLost, arrival }, index) => {
    if (isLost) return [];

    const request = {
      serial,
      destinationId: "shop",
      webhookId: `evt_${serial}`,
      attempt: index + 1,
    };
    const answer = { status, answeredAt: at + tookMs, retryAfterMs: null };
    return { ...request, at, isIntact: true, isSigned: true, ...answer, ...arrival };
  });
}
