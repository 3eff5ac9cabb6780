import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { writeHistory } from "../support/history.js";

export const DELIVERIES = 1_000_000;
export const DESTINATIONS = 50;

const DAY_MS = 24 * 60 * 60 * 1000;
const CAUSES = [
  { status: "dead", reason: "exhausted", lastStatusCode: 503, tookMs: DAY_MS },
  { status: "dead", reason: "rejected", lastStatusCode: 401, tookMs: 5 },
  { status: "dead", reason: "expired", lastStatusCode: null, tookMs: DAY_MS },
];

/** A tenth of the events have keys of their own, and another tenth share one ordering key. */
function keysOf(index) {
  if (index % 10 === 0)
    return { idempotencyKey: `request-${index}`, orderingKey: `order-${index}` };
  return index % 10 === 1 ? { orderingKey: "shared" } : {};
}

/**
 * Starts a gateway on a week of history, in which a consecutive fifth of the deliveries are dead
 * letters.
 */
export async function startWithHistory(scope, engine, receiver, size) {
  const database = await newDatabase(scope, engine);
  const first = await startGateway(scope, database);
  const destinations = [];
  for (let index = 0; index < DESTINATIONS; index += 1) {
    destinations.push(await first.addDestination(receiver, { tenant: `t${index}` }));
  }
  await first.program.stop("SIGTERM");

  const count = DELIVERIES * size;
  await writeHistory(database, count, (index) => ({
    destination: destinations[index % DESTINATIONS],
    type: index % 10_007 === 0 ? "invoice.voided" : `invoice.kind-${index % 7}`,
    keys: keysOf(index),
    ...(index >= 0.5 * count && index < 0.7 * count && CAUSES[index % CAUSES.length]),
  }));
  return { gateway: await startGateway(scope, database), destinations, database };
}
