import type { QueueRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import { lockLanes, saveLanes } from "../queue/lanes.ts";
import { findQueueRows } from "../queue/queue.ts";
import type { InFlightLoad } from "./claim.ts";
import { claim } from "./claim.ts";
import type { ClaimedDelivery, Completion } from "./leases.ts";
import { releaseLeases } from "./leases.ts";
import type { LaneWakeup } from "./next-due.ts";
import { recordAttempts } from "./record-attempts.ts";

export interface DispatchRequest {
  completions: Completion[];
  /** The lanes to claim from, in order of priority. */
  laneIds: number[];
  inFlight: InFlightLoad;
}

export interface DispatchResponse {
  claimed: ClaimedDelivery[];
  /** One for each requested lane, except those that another worker had locked. */
  wakeups: LaneWakeup[];
}

/**
 * The transaction of a worker's dispatch cycle. It records the requests that have finished and
 * then claims more, so a worker that cannot record results cannot start new requests either.
 */
export async function recordAndClaim(
  tx: Transaction,
  { completions, laneIds, inFlight }: DispatchRequest,
): Promise<DispatchResponse> {
  const lanesWithResults = [...new Set(completions.map(({ lease }) => lease.laneId))];
  const deliveryIds = completions.map(({ lease }) => lease.deliveryId);

  // These share one round trip. They run in order, so the rows are read under the lanes' locks.
  const [lanes, rows] = await Promise.all([
    lockLanes(tx, lanesWithResults, laneIds),
    completions.length > 0 ? findQueueRows(tx, deliveryIds) : [],
  ]);
  const lanesById = new Map(lanes.map((lane) => [lane.id, lane]));

  if (completions.length > 0) await recordCompletions(tx, lanesById, rows, completions);

  const lanesToClaim = laneIds.flatMap((id) => lanesById.get(id) ?? []);
  const response = await claim(tx, lanesToClaim, inFlight);
  await saveLanes(tx, lanes);
  return response;
}

async function recordCompletions(
  tx: Transaction,
  lanes: Map<number, LoadedLane>,
  queueRows: QueueRow[],
  completions: Completion[],
): Promise<void> {
  const rows = new Map(queueRows.map((row) => [row.deliveryId, row]));
  const sent: Parameters<typeof recordAttempts>[1] = [];
  const unsent: QueueRow[] = [];

  for (const { lease, result } of completions) {
    const row = rows.get(lease.deliveryId);
    const lane = lanes.get(lease.laneId);
    // Ignore a result whose lease has expired and been swept, or that is already recorded.
    if (!lane || row?.leaseToken !== lease.token) continue;

    if (result) sent.push({ lane, row, epoch: lease.epoch, result });
    else unsent.push(row);
  }

  await releaseLeases(tx, unsent);
  await recordAttempts(tx, sent);
}
