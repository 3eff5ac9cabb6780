/**
 * Groups a run's record into traces, in event order. A trace holds everything known about one event
 * at one subscribed destination: the stored deliveries, and the requests that arrived. Deliveries
 * and requests that belong to no trace are returned as `unmatched`.
 */
export function buildTraces({ destinations, events, deliveries, arrivals }) {
  const bySerial = events.map((event) =>
    destinations
      .filter(({ eventTypes }) => eventTypes.includes(event.type))
      .filter(({ takes }) => takes?.(event.serial) ?? true)
      .map((destination) => ({ event, destination, deliveries: [], arrivals: [] })),
  );
  const unmatched = [];

  function addToTraces(items, field) {
    for (const item of items) {
      const trace = bySerial[item.serial]?.find((it) => it.destination.id === item.destinationId);
      (trace?.[field] ?? unmatched).push(item);
    }
  }

  addToTraces(deliveries, "deliveries");
  addToTraces(arrivals, "arrivals");
  return { traces: bySerial.flat(), unmatched };
}

export function nameOf({ event, destination }) {
  return `event ${event.serial} to ${destination.id}`;
}

/** The attempts that the gateway recorded for this trace. */
export function attemptsOf({ deliveries }) {
  return deliveries[0]?.attempts ?? [];
}

export function attemptFor(trace, arrival) {
  return attemptsOf(trace).find(({ number }) => number === arrival.attempt);
}

/** Whether the gateway recorded the response that the receiver sent to this request. */
export function isResponseRecorded(trace, arrival) {
  return arrival.status !== null && attemptFor(trace, arrival)?.statusCode === arrival.status;
}

export function isSuccess(status) {
  return status >= 200 && status < 300;
}

/** The requests that one destination received, each with what the gateway recorded about it. */
export function requestsTo(destinationId, traces) {
  return traces
    .filter(({ destination }) => destination.id === destinationId)
    .flatMap((trace) =>
      trace.arrivals.map((arrival) => ({
        trace,
        arrival,
        startedAt: attemptFor(trace, arrival)?.startedAt,
        hasRecordedResponse: isResponseRecorded(trace, arrival),
      })),
    )
    .sort((a, b) => a.arrival.at - b.arrival.at);
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
