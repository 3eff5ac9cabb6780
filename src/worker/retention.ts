import type { Expiry } from "../operations/retention/expire.ts";
import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";

const MIN_PASS_INTERVAL_MS = 250;
const MAX_PASS_INTERVAL_MS = 10_000;

/** Free pages that SQLite keeps for reuse, since under steady load it will need them again. */
const KEPT_FREE_SHARE = 0.1;

/** How long finished deliveries are kept, in milliseconds. */
export interface RetentionOptions {
  retention: number;
  deadRetention: number;
}

/** Deletes expired history, one small batch at each step. */
export function retentionStep(store: Store, options: RetentionOptions): LoopStep {
  const shortestMs = Math.min(options.retention, options.deadRetention);
  const betweenPassesMs = Math.max(
    MIN_PASS_INTERVAL_MS,
    Math.min(shortestMs / 10, MAX_PASS_INTERVAL_MS),
  );
  let pass = batches(store, options);

  return async () => {
    const startedAt = performance.now();
    const { done } = await pass.next().catch((error) => {
      // Start a new pass. A generator that has thrown reports `done`, which would look like
      // success.
      pass = batches(store, options);
      throw error;
    });
    if (!done) return (performance.now() - startedAt) / 2;

    pass = batches(store, options);
    return betweenPassesMs;
  };
}

async function* batches(store: Store, { retention, deadRetention }: RetentionOptions) {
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
  yield* deleteUnusedLanes(store);
  if (hasDeleted) await store.shrink(KEPT_FREE_SHARE);
}

async function* deleteUnusedLanes(store: Store) {
  let laneIds = await store.findUnusedLanes();
  while (laneIds.length > 0) {
    yield await store.deleteLanes(laneIds);
    laneIds = await store.findUnusedLanes();
  }
}
