import type { ChoreStep } from "../../delivery/chore.ts";
import type { Expiry } from "../../store/history/retention.ts";
import type { Store } from "../../store/store.ts";
import type { Configuration } from "../options.ts";

const SHORTEST_REST_MS = 250;
const LONGEST_REST_MS = 10_000;

/** Free pages that SQLite keeps for reuse, since under steady load it will need them again. */
const KEPT_FREE_SHARE = 0.1;

/** Deletes expired history, one small batch at each step. */
export function retaining(store: Store, configuration: Configuration): ChoreStep {
  const shortestMs = Math.min(configuration.retention, configuration.deadRetention);
  const betweenPassesMs = Math.max(SHORTEST_REST_MS, Math.min(shortestMs / 10, LONGEST_REST_MS));
  let pass = batches(store, configuration);

  return async () => {
    const startedAt = performance.now();
    const { done } = await pass.next().catch((error) => {
      // A generator that has thrown says that it is done, which would pass for a recovery.
      pass = batches(store, configuration);
      throw error;
    });
    if (!done) return (performance.now() - startedAt) / 2;

    pass = batches(store, configuration);
    return betweenPassesMs;
  };
}

async function* batches(store: Store, { retention, deadRetention }: Configuration) {
  const now = await store.currentTime();
  const expiries: Expiry[] = [
    { kind: "succeeded", before: now - retention },
    { kind: "cancelled", before: now - retention },
    { kind: "unrouted", before: now - retention },
    { kind: "dead", before: now - deadRetention },
  ];

  let hasDeleted = false;
  for (const expiry of expiries.filter(({ before }) => before > 0)) {
    let ids = await store.findExpired(expiry, "");
    while (ids.length > 0) {
      yield await store.deleteExpired(expiry, ids);
      hasDeleted = true;
      ids = await store.findExpired(expiry, ids.at(-1) ?? "");
    }
  }

  while (await store.hasOldRecords()) yield await store.deleteOldRecords();
  if (hasDeleted) await store.shrink(KEPT_FREE_SHARE);
}
