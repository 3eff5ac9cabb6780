import { attemptFor, groupBy, nameOf } from "./traces.js";

const MAY_ARRIVE_LATE = ["timeout", "interrupted"];

/**
 * Events with the same ordering key arrive in order. Unacknowledged events are skipped, because
 * their position is undefined.
 */
export function* keysStayInOrder({ traces }) {
  const ordered = traces.filter(
    ({ event }) => event.orderingKey && event.outcome === "acknowledged",
  );
  const groups = groupBy(ordered, (it) => `${it.destination.id} ${it.event.orderingKey}`);
  for (const group of groups.values()) yield* orderViolationsIn(group);
}

function* orderViolationsIn(group) {
  let previous = { trace: null, busyUntil: 0 };

  for (const trace of group) {
    if (trace.arrivals.some(({ at }) => at < previous.busyUntil)) {
      yield `${nameOf(trace)} arrived before event ${previous.trace.event.serial} was done with`;
    }
    const busyUntil = lastActiveAt(trace);
    if (busyUntil > previous.busyUntil) previous = { trace, busyUntil };
  }
}

/** The last time at which the gateway was certainly still working on this delivery. */
function lastActiveAt(trace) {
  const times = trace.arrivals.map((arrival) => {
    const attempt = attemptFor(trace, arrival);
    if (MAY_ARRIVE_LATE.includes(attempt?.error)) return attempt.startedAt;
    return attempt?.error ? arrival.at : (arrival.answeredAt ?? arrival.at);
  });
  return Math.max(0, ...times);
}
