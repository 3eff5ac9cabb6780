import { setTimeout as sleep } from "node:timers/promises";
import { startReceiver } from "../support/receiver.js";
import { sendSteadily } from "../support/traffic.js";

const EVENTS_PER_SECOND = 20;
/** An event that has not arrived this long after the traffic ended counts as arriving then. */
const GRACE_MS = 5000;

/**
 * A destination with steady traffic, whose events are timed until a request for them succeeds.
 * `respond` gets each request's `{ at, body }`. The body of a steady event is its number.
 */
export async function trackedDestination(scope, gateway, tenant, respond) {
  const deliveredAt = new Map();
  const receiver = await startReceiver(scope, (arrival) => {
    const step = respond(arrival);
    if (step?.status === 204 && !deliveredAt.has(arrival.body))
      deliveredAt.set(arrival.body, arrival.at);
    return step;
  });
  const destination = await gateway.addDestination(receiver, { tenant });

  /** Sends for a while, and returns `{ number, sentAt, deliveredAt }` for each event. */
  async function sendFor(ms) {
    const events = [];
    const isOver = (tick) => tick >= (ms * EVENTS_PER_SECOND) / 1000;
    await sendSteadily(scope, { perSecond: EVENTS_PER_SECOND, isOver }, (number) => {
      events.push({ number, sentAt: performance.now() });
      return gateway.send(String(number), { tenant });
    });

    await sleep(GRACE_MS, null, { signal: scope.signal });
    const now = performance.now();
    return events.map((event) => ({
      ...event,
      deliveredAt: deliveredAt.get(`${event.number}`) ?? now,
    }));
  }
  return { destination, receiver, sendFor };
}

export function delayOf({ sentAt, deliveredAt }) {
  return deliveredAt - sentAt;
}
