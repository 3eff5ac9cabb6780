import { sql } from "kysely";
import type { QueueRow } from "../../db/rows/deliveries.ts";
import { ANY_TIME, type Transaction } from "../../db/transaction.ts";

/** A change to all of a lane's retries, with the position that it has reached. */
export type BacklogChange = EndBackoffs | DiscountPause;

interface EndBackoffs {
  kind: "end-backoffs";
  requestedAt: number;
  attemptedSince: number;
  /** The last row that was read. Rows are read by due time. */
  after: Pick<QueueRow, "dueAt" | "deliveryId"> | null;
}

interface DiscountPause {
  kind: "discount-pause";
  pausedMs: number;
  /** The runs that started by this time are still to be changed. */
  startedBy: number;
}

/** Small enough that a batch never keeps other work waiting long. */
const BATCH = 500;

/** Applies a change to one batch of rows. Returns what is left of it, or null if it is complete. */
export function changeNextRetries(
  tx: Transaction,
  laneId: number,
  change: BacklogChange,
): Promise<BacklogChange | null> {
  switch (change.kind) {
    case "end-backoffs":
      return endNextBackoffs(tx, laneId, change);
    case "discount-pause":
      return discountNextRuns(tx, laneId, change);
  }
}

/** The batch is filtered after it is read, so that rows which stay cannot make the read long. */
async function endNextBackoffs(tx: Transaction, laneId: number, change: EndBackoffs) {
  const { requestedAt, attemptedSince } = change;
  const { dueAt, deliveryId } = change.after ?? { dueAt: requestedAt + 1, deliveryId: "" };
  const rows = await selectRetries(tx, laneId)
    .select(["deliveryId", "dueAt", "notBefore", "leasedAt", "lastWaitMs"])
    .where(sql<boolean>`(due_at, delivery_id) > (${dueAt}, ${deliveryId})`)
    .orderBy("dueAt")
    .orderBy("deliveryId")
    .execute();

  const ended = rows.filter((row) => {
    // A delivery that has failed again since the request keeps its new backoff.
    const wasWaiting = row.dueAt - (row.lastWaitMs ?? 0) <= requestedAt;
    return wasWaiting && row.notBefore <= requestedAt && (row.leasedAt ?? 0) >= attemptedSince;
  });
  await tx.dialect.update(
    "deliveryQueue",
    "deliveryId",
    ended.map((row) => ({ deliveryId: row.deliveryId, dueAt: requestedAt })),
  );

  const last = rows[BATCH - 1];
  return last ? { ...change, after: { dueAt: last.dueAt, deliveryId: last.deliveryId } } : null;
}

/**
 * Moves the start of runs forward, the latest first. A changed row is then later than `startedBy`,
 * so none is changed twice. A row that is leased when its turn comes is changed with the others.
 */
async function discountNextRuns(tx: Transaction, laneId: number, change: DiscountPause) {
  const { pausedMs, startedBy } = change;
  const waiting = await selectRetries(tx, laneId)
    .select(["deliveryId", "runStartedAt"])
    .where("runStartedAt", "<=", startedBy)
    .orderBy("runStartedAt", "desc")
    .execute();
  const reached = waiting[BATCH - 1]?.runStartedAt;

  const leased = await tx.dialect.readQueueRanges([
    { laneId, stage: "leased", dueBy: ANY_TIME, limit: ANY_TIME },
  ]);
  const passed = leased.filter(({ runStartedAt: at }) => at <= startedBy && at >= (reached ?? 0));
  await tx.dialect.update(
    "deliveryQueue",
    "deliveryId",
    [...waiting, ...passed].map(({ deliveryId, runStartedAt }) => ({
      deliveryId,
      runStartedAt: runStartedAt + pausedMs,
    })),
  );
  return reached === undefined ? null : { ...change, startedBy: reached };
}

function selectRetries({ db }: Transaction, laneId: number) {
  return db
    .selectFrom("deliveryQueue")
    .where("laneId", "=", laneId)
    .where("stage", "=", sql.lit("retry"))
    .limit(BATCH);
}
