import type { Session } from "../session.ts";
import type { QueueRow } from "../tables.ts";
import { claim, type Occupancy } from "./claim.ts";
import { lockLanes, saveLanes, type WorkingLane } from "./lanes.ts";
import { type Lease, type Result, undoLeases } from "./lease.ts";
import type { Outlook } from "./outlook.ts";
import { findQueueRows } from "./rows.ts";
import { type Settlement, settle } from "./settle.ts";

export interface TurnRequest {
  results: Result[];
  /** Lanes to claim from, first served first. One that another worker holds gets no outlook. */
  laneIds: number[];
  occupancy: Occupancy;
}

export interface Turn {
  leases: Lease[];
  outlooks: Outlook[];
}

/** Settles results and claims more work in one transaction, so no claim outruns its record. */
export async function takeTurn(session: Session, request: TurnRequest): Promise<Turn> {
  const { results, laneIds, occupancy } = request;
  const needed = [...new Set(results.map(({ ticket }) => ticket.laneId))];
  const deliveryIds = results.map(({ ticket }) => ticket.deliveryId);
  // One round trip, in this order: the rows are read under the lanes' locks.
  const [lanes, rows] = await Promise.all([
    lockLanes(session, needed, laneIds),
    results.length > 0 ? findQueueRows(session, deliveryIds) : [],
  ]);
  const lanesById = new Map(lanes.map((lane) => [lane.id, lane]));

  if (results.length > 0) await settleResults(session, lanesById, rows, results);
  const claiming = laneIds.flatMap((id) => lanesById.get(id) ?? []);
  const { leases, outlooks } = await claim(session, claiming, occupancy);

  await saveLanes(session, lanes);
  return { leases, outlooks };
}

async function settleResults(
  session: Session,
  lanes: Map<number, WorkingLane>,
  found: QueueRow[],
  results: Result[],
): Promise<void> {
  const rows = new Map(found.map((row) => [row.deliveryId, row]));

  const settlements: Settlement[] = [];
  const unused: QueueRow[] = [];
  for (const { ticket, exchange } of results) {
    const row = rows.get(ticket.deliveryId);
    const lane = lanes.get(ticket.laneId);
    // The lease was swept, or this result is already on record: what is stored now stands.
    if (!lane || row?.leaseToken !== ticket.token) continue;

    if (exchange) settlements.push({ lane, row, epoch: ticket.epoch, exchange });
    else unused.push(row);
  }

  await undoLeases(session, unused);
  return settle(session, settlements);
}
