import { eventually } from "./client.js";
import { addLane } from "./lanes.js";

/**
 * A destination of its own tenant with `count` dead letters, whose receiver has been mended since
 * and remembers nothing.
 */
export async function addDeadLetters(gateway, tenant, count, { fields, eventOf } = {}) {
  const lane = await addLane(gateway, [400], { tenant, ...fields });
  const events = await gateway.sendMany(count, (index) => ({ tenant, ...eventOf?.(index) }));
  await gateway.drained();

  lane.receiver.script = [200];
  lane.receiver.arrivals.length = 0;
  return { ...lane, events };
}

/** A bulk replay, once it has ended. */
export function ended(gateway, { id }) {
  return eventually(async () => {
    const replay = await gateway.get(`/v1/replays/${id}`);
    return replay.status !== "running" && replay;
  });
}

/** The bodies that `sendMany(count)` sends, in order. */
export function bodies(count) {
  return Array.from({ length: count }, (_, index) => String(index));
}
