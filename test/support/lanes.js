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
 * Resolves once an event sent through each gateway has reached a destination of another tenant.
 * What was allowed to go before then has had its turn, so a test can say that nothing went.
 */
export async function letOthersPass(...gateways) {
  const tenant = `passer-${crypto.randomUUID()}`;
  await gateways[0].addDestination(await startReceiver(), { tenant });
  await Promise.all(gateways.map(async (each) => each.finished(await each.send("{}", { tenant }))));
}
