import { eventually } from "./client.js";
import { startGateway } from "./gateway.js";
import { startReceiver } from "./receiver.js";

/** Gateways that share one database and one clock, as workers do. */
export async function startWorkers(count) {
  const first = await startGateway();
  const { database, clock } = first;
  const others = Array.from({ length: count - 1 }, () => startGateway({ database, clock }));
  return [first, ...(await Promise.all(others))];
}

/** A destination with a receiver of its own, and shorthands for watching its lane. */
export async function addLane(gateway, script, fields) {
  const receiver = await startReceiver(script);
  const { id } = await gateway.addDestination(receiver, fields);
  const path = `/v1/destinations/${id}`;

  const health = async () => (await gateway.get(path)).health;
  return {
    id,
    path,
    receiver,
    health,
    breakerIs: (state) => eventually(async () => (await health()).breaker === state),
    transitions: async () => (await gateway.get(`${path}/transitions`)).data.toReversed(),
    texts: () => receiver.arrivals.map(({ text }) => text),
  };
}

/**
 * Sends one event through each gateway to a healthy destination of another tenant, and waits for
 * them to arrive. Whatever was due before has been dispatched by then, so a test can assert that
 * nothing else was sent. Throws unless every one of these events was delivered.
 */
export async function waitForDispatch(...gateways) {
  const tenant = `control-${crypto.randomUUID()}`;
  const receiver = await startReceiver();
  await gateways[0].addDestination(receiver, { tenant });

  const deliveries = await Promise.all(
    gateways.map(async (each) => each.finished(await each.send("{}", { tenant }))),
  );
  const statuses = deliveries.map(({ status }) => status);
  if (statuses.some((status) => status !== "succeeded") || !receiver.arrivals.length) {
    throw new Error(
      `The control events ended as ${statuses}; ${receiver.arrivals.length} arrived.`,
    );
  }
}
