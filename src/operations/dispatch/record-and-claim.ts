import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import { afterUnsent } from "../../policy/lease-ahead.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import { saveLanes, tryLockLanes } from "../queue/lanes.ts";
import { findQueueRows } from "../queue/queue.ts";
import type { ClaimLimits } from "./claim.ts";
import { claim } from "./claim.ts";
import type { ClaimedDelivery, Completion } from "./leases.ts";
import { releaseLeases } from "./leases.ts";
import type { LaneWakeup } from "./next-due.ts";
import { type FinishedAttempt, recordAttempts } from "./record-attempts.ts";

/** The results to record and the lanes to claim from, in one dispatch cycle. */
export interface CycleWork {
  completions: Completion[];
  /** The lanes to claim from, in order of priority. */
  laneIds: number[];
}

export interface DispatchResponse {
  claimed: ClaimedDelivery[];
  /** One for each requested lane, unless it is locked or missing. */
  wakeups: LaneWakeup[];
  /** Lanes that another transaction holds. Their completions have not been recorded. */
  lockedIds: number[];
  /** Lanes that no longer exist. */
  missingIds: number[];
}

/**
 * The transaction of a worker's dispatch cycle. It records the requests that have finished and
 * then claims more, so a worker that cannot record results cannot start new requests either.
 * It waits for no lane's lock, because every other lane of the worker would wait with it.
 */
export async function recordAndClaim(
  tx: Transaction,
  request: CycleWork & ClaimLimits,
): Promise<DispatchResponse> {
  const { completions, laneIds } = request;
  const deliveryIds = completions.map(({ lease }) => lease.deliveryId);

  // These share one round trip. They run in order, so the rows are read under the lanes' locks.
  const [{ lanes, lockedIds, missingIds }, rows] = await Promise.all([
    tryLockLanes(tx, lanesOf(request)),
    completions.length > 0 ? findQueueRows(tx, deliveryIds) : [],
  ]);
  const lanesById = new Map(lanes.map((lane) => [lane.id, lane]));

  if (completions.length > 0) await recordCompletions(tx, lanesById, rows, completions);

  const lanesToClaim = laneIds.flatMap((id) => lanesById.get(id) ?? []);
  const { claimed, wakeups } = await claim(tx, lanesToClaim, request);
  await saveLanes(tx, lanes);
  return { claimed, wakeups, lockedIds, missingIds };
}

export function lanesOf({ completions, laneIds }: CycleWork): number[] {
  return [...new Set([...laneIds, ...completions.map(({ lease }) => lease.laneId)])];
}

async function recordCompletions(
  tx: Transaction,
  lanes: Map<number, LoadedLane>,
  queueRows: QueueRow[],
  completions: Completion[],
): Promise<void> {
  const rows = new Map(queueRows.map((row) => [row.deliveryId, row]));
  const sent: FinishedAttempt[] = [];
  const unsent: QueueRow[] = [];

  for (const { lease, result, waitedMs = 0 } of completions) {
    const row = rows.get(lease.deliveryId);
    const lane = lanes.get(lease.laneId);
    // Ignore a result whose lease has expired and been swept, or that is already recorded.
    if (!lane || row?.leaseToken !== lease.token) continue;

    if (result) {
      // An attempt starts when its request does, which for a lease ahead is after its claim.
      row.leasedAt = (row.leasedAt ?? 0) + waitedMs;
      sent.push({ lane, row, lease, result });
    } else {
      lane.state = afterUnsent(lane.state, lease.epoch, row.firstFailedAt === null, tx.now);
      unsent.push(row);
    }
  }

  await releaseLeases(tx, unsent);
  await recordAttempts(tx, sent);
}
