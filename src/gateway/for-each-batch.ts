import { setTimeout as sleep } from "node:timers/promises";

/**
 * Processes ids one batch at a time, in constant memory. `findNext` gets the last id of the
 * previous batch, or "" at first. After each batch it sleeps for half as long as the batch took, to
 * leave database time for live traffic.
 */
export async function forEachBatch(
  findNext: (lastId: string) => Promise<string[]>,
  act: (ids: string[], isFirst: boolean) => Promise<void>,
): Promise<void> {
  let ids = await findNext("");
  for (let isFirst = true; ids.length > 0; isFirst = false) {
    const startedAt = performance.now();
    await act(ids, isFirst);
    await sleep((performance.now() - startedAt) / 2);
    ids = await findNext(ids.at(-1) ?? "");
  }
}
