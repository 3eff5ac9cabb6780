import { nameOf } from "./traces.js";

/** Each request has the original bytes, a valid signature and its event's id. */
export function* requestsAreIntact({ traces }) {
  for (const trace of traces) {
    const eventId = trace.event.id ?? trace.deliveries[0]?.eventId;

    for (const { attempt, isIntact, isSigned, webhookId } of trace.arrivals) {
      if (isIntact && isSigned && webhookId === eventId) continue;

      const name = `attempt ${attempt} of ${nameOf(trace)}`;
      if (!isIntact) yield `${name} had other bytes than were sent`;
      if (!isSigned) yield `${name} had no valid signature`;
      if (webhookId !== eventId) yield `${name} came as ${webhookId}, not ${eventId}`;
    }
  }
}
