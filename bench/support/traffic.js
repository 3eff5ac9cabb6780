import { setTimeout as sleep } from "node:timers/promises";

const BATCH = 1000;

/** Sends `count` events as fast as batches allow. `fieldsOf` gets each one's number. */
export async function sendBacklog(gateway, count, fieldsOf = () => ({})) {
  for (let first = 0; first < count; first += BATCH) {
    await gateway.sendMany(Math.min(BATCH, count - first), (index) => ({
      body: String(first + index),
      ...fieldsOf(first + index),
    }));
  }
}

/**
 * Calls `send` with 0, 1, 2 and so on at a fixed rate, until `isOver`. Calls do not wait for
 * earlier responses, so a slow gateway cannot lower the load.
 */
export async function sendSteadily(scope, { perSecond, isOver }, send) {
  const startedAt = performance.now();
  const sending = [];
  let failure;

  for (let number = 0; !failure && !isOver(number); number += 1) {
    sending.push(
      send(number).catch((error) => {
        failure ??= error;
      }),
    );
    const waitMs = startedAt + ((number + 1) * 1000) / perSecond - performance.now();
    await sleep(Math.max(0, waitMs));
    scope.signal.throwIfAborted();
  }
  await Promise.all(sending);
  if (failure) throw failure;
}

/** Polls until `condition` holds, or the scope closes. */
export async function until(scope, condition) {
  while (!(await condition())) {
    await sleep(50);
    scope.signal.throwIfAborted();
  }
}
