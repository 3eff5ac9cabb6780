export const CAPACITY = 200;
export const BURST = 20;
export const LATENCY_MS = 20;

/** The status that a proxy returns when its backend is down. */
export const DOWN_STATUS = 502;

/**
 * Models a receiver that is rate-limited by a token bucket, as in the simulator. Each request body
 * is an event's number.
 */
export function limitedReceiver(refusalStatus) {
  const model = { isDown: false, delivered: new Set(), respond };
  let tokens = BURST;
  let filledAt = 0;

  function respond({ at, body }) {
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
