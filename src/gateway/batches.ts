import { setTimeout as sleep } from "node:timers/promises";

/**
 * Works through ids a batch at a time, in constant memory. It rests after each batch for half as
 * long as the batch took, which leaves the store time for live traffic. The first search is
 * given an empty id.
 */
export async function forEachBatch(
  findNext: (lastId: string) => Promise<string[]>,
  act: (ids: string[]) => Promise<void>,
): Promise<void> {
  let ids = await findNext("");
  while (ids.length > 0) {
    const startedAt = performance.now();
    await act(ids);
    await sleep((performance.now() - startedAt) / 2);
    ids = await findNext(ids.at(-1) ?? "");
  }
}
