import type { Transaction } from "../../db/transaction.ts";
import { LEASE_AHEAD_MS, maxLeasesAhead } from "../../policy/lease-ahead.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import type { QueueSummary } from "./next-due.ts";

// Only a lane's sole worker may lease ahead. That worker keeps to `limits.concurrency` by itself,
// and its leases count as in flight for all others, which therefore start nothing.

/** A worker's request to lease ahead. */
export interface AheadRequest {
  workerId: number;
  /** By lane: how many leases it could start in time, beyond `limits.concurrency`. */
  leasesAhead: Map<number, number>;
}

const SHARED_LANES = `
  select id from destination_lanes
  where id = any($1) and exists (
    select 1 from delivery_queue
    where lane_id = destination_lanes.id and stage = 'leased' and due_at > $2 and leased_by <> $3
  )`;

/** By lane, how many leases ahead the worker may have. A lane that allows none has no entry. */
export async function findLeasesAheadAllowed(
  { dialect, now }: Transaction,
  lanes: LoadedLane[],
  { workerId, leasesAhead }: AheadRequest,
): Promise<Map<number, number>> {
  const allowed = new Map<number, number>();
  for (const lane of lanes) {
    const wanted = leasesAhead.get(lane.id) ?? 0;
    const count = wanted > 0 ? Math.min(wanted, maxAheadOf(lane, now)) : 0;
    if (count > 0) allowed.set(lane.id, count);
  }
  if (allowed.size === 0) return allowed;

  const values = [[...allowed.keys()], now, workerId];
  for (const { id } of await dialect.select<{ id: number }>(SHARED_LANES, values)) {
    allowed.delete(id);
  }
  return allowed;
}

/** Retries and replays are never leased ahead: which of them goes next depends on each result. */
export function hasOnlyNewDue({ firstRetry, firstReplay }: QueueSummary, now: number): boolean {
  return firstReplay === null && (firstRetry ?? Infinity) > now;
}

/** Whether the leases ahead that a worker already has on the lane may still start. */
export function mayKeepLeasesAhead(lane: LoadedLane, now: number): boolean {
  return lane.leasedAheadUntil > now && maxAheadOf(lane, now) > 0;
}

function maxAheadOf(lane: LoadedLane, now: number): number {
  const { status, state, rules, stored } = lane;
  // A lease ahead would take one of the tenant's slots from another of its lanes.
  if (lane.tenantConcurrency !== null) return 0;

  const isRecalled = now < stored.recalledAt + LEASE_AHEAD_MS;
  return status === "active" && !isRecalled ? maxLeasesAhead(state, rules, now) : 0;
}
