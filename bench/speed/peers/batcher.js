const MAX_BATCH = 1000;

/**
 * Turns a function that stores many events into one that stores one. As in Reknock, events that
 * arrive during a write share the next, so batching adds no wait of its own.
 */
export function batched(storeMany) {
  const waiting = [];
  let isWriting = false;

  async function writeAll() {
    isWriting = true;
    while (waiting.length > 0) {
      const batch = waiting.splice(0, MAX_BATCH);
      const stored = storeMany(batch.map(({ event }) => event));
      for (const { resolve } of batch) resolve(stored);
      await stored;
    }
    isWriting = false;
  }

  return (event) =>
    new Promise((resolve) => {
      waiting.push({ event, resolve });
      if (!isWriting) void writeAll();
    });
}
