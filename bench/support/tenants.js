import { startReceiver } from "./receiver.js";

const CREATED_AT_ONCE = 20;

export async function addDestinations(gateway, receiver, tenant, count) {
  for (let first = 0; first < count; first += CREATED_AT_ONCE) {
    const length = Math.min(CREATED_AT_ONCE, count - first);
    await Promise.all(Array.from({ length }, () => gateway.addDestination(receiver, { tenant })));
  }
}

/** A tenant with one new destination, which answers after `afterMs`. */
export async function timedTenant(scope, gateway, tenant, afterMs = 0) {
  const onArrival = [];
  const receiver = await startReceiver(scope, ({ at, body }) => {
    onArrival[Number(body)](at);
    return { status: 204, afterMs };
  });
  await gateway.addDestination(receiver, { tenant });

  /** Sends an event, and resolves to the milliseconds from its submission to its arrival. */
  async function timeOneEvent() {
    const number = onArrival.length;
    const arrival = new Promise((resolve) => onArrival.push(resolve));
    const sentAt = performance.now();
    await gateway.send(String(number), { tenant });
    return (await arrival) - sentAt;
  }
  return { timeOneEvent };
}
