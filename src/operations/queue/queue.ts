import type { QueueRow, Stage } from "../../db/rows/deliveries.ts";
import { QUEUE_COLUMNS } from "../../db/rows/deliveries.ts";
import type { EventRow } from "../../db/rows/events.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Run } from "../../policy/decision.ts";
import { joinOrderingGroups, leaveOrderingGroups, orderingGroupOf } from "./ordering-groups.ts";

// The queue table has one row for each unfinished delivery. `Stage` in `db/rows/deliveries.ts`
// lists the states of a row.

/** A delivery that is about to be queued: a new one, or a finished one that is replayed. */
export interface NewRun {
  deliveryId: string;
  laneId: number;
  event: Pick<EventRow, "id" | "size" | "orderingKey">;
  attemptsSoFar: number;
  replayId: string | null;
}

export async function enqueue(tx: Transaction, runs: NewRun[]): Promise<void> {
  const rows = runs.map((run) => toQueueRow(run, tx.now));
  if (rows.some(isOrdered)) await joinOrderingGroups(tx, rows);
  await tx.dialect.insert("deliveryQueue", rows);
  for (const laneId of new Set(runs.map((run) => run.laneId))) tx.effects.laneIds.push(laneId);
}

/** Deletes queue rows, and unblocks the next delivery of each one's ordering group. */
export async function dequeue(tx: Transaction, rows: QueueRow[]): Promise<void> {
  if (rows.length === 0) return;

  const ids = rows.map((row) => row.deliveryId);
  const remove = () =>
    tx.dialect.change("delete from delivery_queue where delivery_id = any($1)", [ids]);
  await (rows.some(isOrdered) ? leaveOrderingGroups(tx, rows, remove) : remove());
}

const ROWS_BY_ID = `select ${QUEUE_COLUMNS} from delivery_queue where delivery_id = any($1)`;

export function findQueueRows(tx: Transaction, deliveryIds: string[]): Promise<QueueRow[]> {
  return tx.dialect.select(ROWS_BY_ID, [deliveryIds]);
}

export async function findQueueRow(tx: Transaction, id: string): Promise<QueueRow | undefined> {
  const [row] = await findQueueRows(tx, [id]);
  return row;
}

export function runOf(row: QueueRow): Run {
  return {
    startedAt: row.runStartedAt,
    attempts: row.attempts - row.attemptsBeforeRun,
    lastWaitMs: row.lastWaitMs,
  };
}

/** The stage in which a delivery waits for the first attempt of its run. */
export function untriedStage({ replayId }: Pick<QueueRow, "replayId">): Stage {
  return replayId === null ? "new" : "replay";
}

function isOrdered(row: QueueRow): boolean {
  return row.orderingGroup !== null;
}

function toQueueRow(run: NewRun, now: number): QueueRow {
  const { deliveryId, laneId, event, attemptsSoFar, replayId } = run;

  return {
    deliveryId,
    laneId,
    eventId: event.id,
    size: event.size,
    stage: untriedStage(run),
    dueAt: now,
    runStartedAt: now,
    attempts: attemptsSoFar,
    attemptsBeforeRun: attemptsSoFar,
    lastWaitMs: null,
    notBefore: 0,
    firstFailedAt: null,
    retryRank: 1,
    leasedAt: null,
    leaseToken: null,
    cancelled: 0,
    replayId,
    orderingGroup: orderingGroupOf(laneId, event.orderingKey),
    position: null,
  };
}
