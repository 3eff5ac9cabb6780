import type { Expiry } from "../operations/retention/expire.ts";
import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";

const MIN_PASS_INTERVAL_MS = 250;
const MAX_PASS_INTERVAL_MS = 10_000;

/** Free pages that SQLite keeps for reuse, since under steady load it will need them again. */
const KEPT_FREE_SHARE = 0.1;

/** How long each kind of history is kept, in milliseconds. */
export interface RetentionOptions {
  retention: number;
  deadRetention: number;
  auditRetention: number;
}

/**
 * A pass reads past the rows of tenants that keep theirs for longer. The next passes start behind
 * those rows, and from the beginning only this often.
 */
const RESCAN_INTERVAL_MS = 60 * 60_000;

type ScanStarts = Map<Expiry["kind"], { after: string; rescanAt: number }>;

/** The kinds that `--retention` or a tenant's own retention applies to. */
const FINISHED_KINDS = ["succeeded", "cancelled", "unrouted"] as const;

/** Deletes expired history, one small batch at each step. */
export function retentionStep(store: Store, options: RetentionOptions): LoopStep {
  const shortestMs = Math.min(options.retention, options.deadRetention);
  const betweenPassesMs = Math.max(
    MIN_PASS_INTERVAL_MS,
    Math.min(shortestMs / 10, MAX_PASS_INTERVAL_MS),
  );
  const starts: ScanStarts = new Map();
  let pass = batches(store, options, starts);

  return async () => {
    const startedAt = performance.now();
    const { done } = await pass.next().catch((error) => {
      // Start a new pass. A generator that has thrown reports `done`, which would look like
      // success.
      pass = batches(store, options, starts);
      throw error;
    });
    if (!done) return (performance.now() - startedAt) / 2;

    pass = batches(store, options, starts);
    return betweenPassesMs;
  };
}

async function* batches(store: Store, options: RetentionOptions, starts: ScanStarts) {
  const { retention, deadRetention, auditRetention } = options;
  const now = await store.currentTime();
  const expiries: Expiry[] = [
    ...FINISHED_KINDS.map((kind) => ({ kind, before: now - retention })),
    { kind: "dead", before: now - deadRetention },
  ];

  let hasDeleted = false;
  for (const expiry of expiries) {
    const known = starts.get(expiry.kind);
    const start =
      known && now < known.rescanAt ? known : { after: "", rescanAt: now + RESCAN_INTERVAL_MS };
    const scan = yield* expire(store, expiry, start.after);
    if (scan.skippedUntil !== null) starts.set(expiry.kind, { ...start, after: scan.skippedUntil });
    hasDeleted ||= scan.hasDeleted;
  }
  if (yield* expireTenants(store, now)) hasDeleted = true;
  if (yield* expirePayloads(store)) hasDeleted = true;

  while (await store.hasOldRecords(auditRetention))
    yield await store.deleteOldRecords(auditRetention);
  yield* deleteUnusedLanes(store);
  if (hasDeleted) await store.shrink(KEPT_FREE_SHARE);
}

async function* expire(store: Store, expiry: Expiry, start: string) {
  let hasDeleted = false;
  let skippedUntil: string | null = null;

  for (let after = expiry.before > 0 ? start : null; after !== null; ) {
    const { ids, cursor, hasSkipped } = await store.findExpired(expiry, after);
    if (cursor !== null) yield ids.length > 0 && (await store.deleteExpired(expiry, ids));
    hasDeleted ||= ids.length > 0;
    if (hasSkipped) skippedUntil = cursor;
    after = cursor;
  }
  return { hasDeleted, skippedUntil };
}

/** Returns whether it deleted anything. */
async function* expireTenants(store: Store, now: number) {
  let hasDeleted = false;
  let due = await store.findTenantsToExpire(now);
  while (due.length > 0) {
    for (const { name: tenant, retentionMs } of due) {
      for (const kind of FINISHED_KINDS) {
        const scan = yield* expire(store, { kind, before: now - retentionMs, tenant }, "");
        hasDeleted ||= scan.hasDeleted;
      }
    }
    yield await store.postponeExpiry(due, now);
    due = await store.findTenantsToExpire(now);
  }
  return hasDeleted;
}

/** Returns whether it erased anything. */
async function* expirePayloads(store: Store) {
  let ids = await store.findExpiredPayloads();
  const hasErased = ids.length > 0;
  while (ids.length > 0) {
    yield await store.erasePayloads(ids);
    ids = await store.findExpiredPayloads();
  }
  return hasErased;
}

async function* deleteUnusedLanes(store: Store) {
  let laneIds = await store.findUnusedLanes();
  while (laneIds.length > 0) {
    yield await store.deleteLanes(laneIds);
    laneIds = await store.findUnusedLanes();
  }
}
