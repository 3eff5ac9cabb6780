export const CAPACITY = 200;
export const BURST = 20;
export const LATENCY_MS = 20;

/** What a proxy answers when nothing is behind it. */
export const DOWN_STATUS = 502;

/** A token bucket in front of a handler, as in the simulator. Bodies are the events' numbers. */
export function limitedReceiver(refusalStatus) {
  const model = { isDown: false, delivered: new Set(), behave };
  let tokens = BURST;
  let filledAt = 0;

  function behave({ at, body }) {
    if (model.isDown) return { status: DOWN_STATUS };

    tokens = Math.min(BURST, tokens + ((at - filledAt) * CAPACITY) / 1000);
    filledAt = at;
    if (tokens < 1) return { status: refusalStatus };

    tokens -= 1;
    model.delivered.add(Number(body));
    return { status: 200, afterMs: LATENCY_MS };
  }
  return model;
}
