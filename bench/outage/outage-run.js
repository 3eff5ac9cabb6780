import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { busiestSecond } from "../support/statistics.js";
import { sendSteadily } from "../support/traffic.js";
import { DOWN_STATUS, limitedReceiver } from "./limited-receiver.js";

export const EVENTS_PER_SECOND = 50;

const HEALTHY_MS = 3000;
/** As in the simulator, a backlog has cleared when no event has waited longer than this. */
const MAX_CAUGHT_UP_LAG_MS = 250;

/**
 * Takes one destination through an outage, under steady traffic. A `speed` above 1 divides the
 * outage's length and the breaker's cooldowns by that factor, and multiplies the event rate during
 * the outage by it. The recovery runs in real time.
 */
export async function runOutage(scope, engine, { outageMs, speed, refusalStatus }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const model = limitedReceiver(refusalStatus);
  const receiver = await startReceiver(scope, model.respond);
  const destination = await gateway.addDestination(receiver, { breaker: cooldownsAt(speed) });

  const events = [];
  function sendUntil(isOver, perTick = 1) {
    return sendSteadily(scope, { perSecond: EVENTS_PER_SECOND, isOver }, async () => {
      const first = events.length;
      for (let index = 0; index < perTick; index += 1) events.push({ sentAt: performance.now() });
      const receipts = await gateway.sendMany(perTick, (index) => ({ body: `${first + index}` }));
      for (const [index, { id }] of receipts.entries()) events[first + index].id = id;
    });
  }
  const after = (ms) => (tick) => tick >= (ms * EVENTS_PER_SECOND) / 1000;

  await sendUntil(after(HEALTHY_MS));
  model.isDown = true;
  await sendUntil(after(outageMs / speed), speed);
  const unsent = await inspectUnsent(gateway, receiver, events);

  await gateway.patch(`/v1/destinations/${destination.id}`, { breaker: null });
  model.isDown = false;
  const returnedAt = performance.now();

  let oldest = 0;
  await sendUntil(() => {
    while (model.delivered.has(oldest)) oldest += 1;
    return performance.now() - (events[oldest]?.sentAt ?? Infinity) < MAX_CAUGHT_UP_LAG_MS;
  });
  return {
    requestsWhileDown: receiver.arrivals.filter(({ status }) => status === DOWN_STATUS).length,
    unsent,
    ...measureRecovery(receiver.arrivals, events, returnedAt),
    deadLetters: (await gateway.deliveries({ status: "dead" })).length,
  };
}

function cooldownsAt(speed) {
  if (speed === 1) return {};
  return { cooldown: `${2000 / speed}ms`, maxCooldown: `${60_000 / speed}ms` };
}

/** Counts the pending deliveries that never reached the receiver, and their recorded attempts. */
async function inspectUnsent(gateway, receiver, events) {
  const waiting = [];
  for (let cursor = ""; cursor !== null; ) {
    const query = new URLSearchParams({
      status: "pending",
      limit: 1000,
      ...(cursor && { cursor }),
    });
    const page = await gateway.get(`/v1/deliveries?${query}`);
    waiting.push(...page.data);
    cursor = page.nextCursor;
  }

  const seen = new Set(receiver.arrivals.map(({ body }) => events[Number(body)].id));
  const unsent = waiting.filter(({ eventId }) => !seen.has(eventId));
  return { count: unsent.length, attempts: unsent.reduce((sum, d) => sum + d.attemptCount, 0) };
}

function measureRecovery(arrivals, events, returnedAt) {
  const after = arrivals.filter(({ at }) => at >= returnedAt);
  const probedAt = after[0].at;
  const sent = events.filter(({ sentAt }) => sentAt < probedAt).length;
  const delivered = arrivals.filter(({ at, status }) => at <= probedAt && status === 200).length;

  return {
    backlog: sent - delivered,
    clearingMs: after.at(-1).at - probedAt,
    requestsAfter: after.length,
    refused: after.filter(({ status }) => status !== 200).length,
    peakPerSecond: busiestSecond(after.map(({ at }) => at)),
  };
}
