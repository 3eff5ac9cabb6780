/**
 * Runs one lookup at a time, for all the keys that were asked for during the previous one. So a busy
 * gateway makes few queries, and an idle one adds no delay.
 */
export function batchLookups<Value>(lookUp: (keys: string[]) => Promise<Map<string, Value>>) {
  let running: Promise<unknown> = Promise.resolve();
  let next: { keys: Set<string>; found: Promise<Map<string, Value>> } | null = null;

  function newBatch() {
    const keys = new Set<string>();
    const found = running.then(() => {
      next = null;
      return lookUp([...keys]);
    });
    running = found.catch(() => {});
    return { keys, found };
  }

  return async (key: string): Promise<Value | null> => {
    next ??= newBatch();
    next.keys.add(key);
    return (await next.found).get(key) ?? null;
  };
}
