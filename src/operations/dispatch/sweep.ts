import { sql } from "kysely";
import type { QueueRow, Stage } from "../../db/rows/deliveries.ts";
import { ANY_TIME, type Transaction } from "../../db/transaction.ts";
import { formatDuration } from "../../model/duration.ts";
import { disablesAt } from "../../policy/breaker.ts";
import type { DeadReason } from "../../policy/decision.ts";
import { reasonToGiveUp } from "../../policy/decision.ts";
import type { Ending } from "../queue/end-deliveries.ts";
import { cancelQueued, endDeliveries } from "../queue/end-deliveries.ts";
import { noteDeath } from "../queue/lane-health.ts";
import { disable, type LoadedLane, lockLanes, saveLanes } from "../queue/lanes.ts";
import { runOf } from "../queue/queue.ts";
import { readBestRetries } from "./due-rows.ts";
import { recordAttempts } from "./record-attempts.ts";

export interface Sweep {
  /** Attempts whose lease expired without a result. */
  interrupted: number;
  /** Deliveries that were ended without another attempt. */
  finished: number;
  destinationId: string | undefined;
}

/** Small enough that a sweep never keeps other work waiting long. */
const BATCH = 250;

/**
 * Cleans up one batch of a lane's queue: records expired leases as interrupted attempts, or ends
 * deliveries that will never be sent. Also disables a destination whose outage has lasted too long.
 */
export async function sweepLane(
  tx: Transaction,
  laneId: number,
  { skipLocked = false } = {},
): Promise<Sweep> {
  // The claim that this prompts asks for another sweep if one is needed.
  tx.effects.laneIds.push(laneId);

  const [lane] = await (skipLocked ? lockLanes(tx, [], [laneId]) : lockLanes(tx, [laneId], []));
  // Another transaction holds the lane, or retention has deleted it.
  if (!lane) return { interrupted: 0, finished: 0, destinationId: undefined };

  const { breaker } = lane.state;
  if (lane.status === "active" && tx.now >= disablesAt(breaker, lane.rules.breaker)) {
    const limit = formatDuration(lane.rules.breaker?.disableAfterMs ?? 0);
    disable(lane, `The breaker did not close within disableAfter (${limit}).`);
  }

  // Do only one of the two, so that ordering groups are locked once, in sorted order.
  const interrupted = await recordExpiredLeases(tx, lane);
  const finished = interrupted > 0 ? 0 : await finishWaiting(tx, lane);
  if (finished > 0 && lane.status !== "deleted") noteDeath(lane, tx.now);

  await saveLanes(tx, [lane]);
  return { interrupted, finished, destinationId: lane.destination?.id };
}

async function recordExpiredLeases(tx: Transaction, lane: LoadedLane): Promise<number> {
  const rows = await tx.dialect.readQueueRanges([
    { laneId: lane.id, stage: "leased", dueBy: tx.now, limit: BATCH },
  ]);
  const message = "The lease ran out with no result. The request may or may not have arrived.";

  await recordAttempts(
    tx,
    rows.map((row) => ({
      lane,
      row,
      lease: null,
      result: {
        kind: "error",
        error: "interrupted",
        message,
        durationMs: row.dueAt - (row.leasedAt ?? row.dueAt),
      },
    })),
  );
  return rows.length;
}

async function finishWaiting(tx: Transaction, lane: LoadedLane): Promise<number> {
  switch (lane.status) {
    case "paused":
      return 0;
    case "active": {
      const endings = await findExpired(tx, lane);
      await endDeliveries(tx, endings);
      return endings.length;
    }
    case "disabled": {
      const rows = await readWaiting(tx, lane.id);
      await endDeliveries(
        tx,
        rows.map((row) => asDeadLetter(row, "disabled")),
      );
      return rows.length;
    }
    case "deleted": {
      const rows = await readWaiting(tx, lane.id);
      await cancelQueued(tx, rows);
      return rows.length;
    }
  }
}

function asDeadLetter(row: QueueRow, reason: DeadReason): Ending {
  return { deliveryId: row.deliveryId, outcome: { kind: "dead", reason, laneId: row.laneId }, row };
}

function readWaiting({ dialect }: Transaction, laneId: number): Promise<QueueRow[]> {
  const stages: Stage[] = ["new", "replay", "retry", "blocked"];
  return dialect.readQueueRanges(
    stages.map((stage) => ({ laneId, stage, dueBy: ANY_TIME, limit: BATCH })),
  );
}

/**
 * Finds deliveries that are past `maxAge`, or have no attempts left since `maxAttempts` was
 * lowered.
 */
async function findExpired(tx: Transaction, { id: laneId, rules, state }: LoadedLane) {
  const { now } = tx;
  const startedBy = now - (rules.retry.maxAgeMs ?? now);
  const candidates = [
    ...(await oldestRetries(tx, laneId, startedBy)),
    ...(await readBestRetries(tx, laneId, rules.limits.concurrency)),
    ...(await tx.dialect.readQueueRanges([
      { laneId, stage: "new", dueBy: startedBy, limit: BATCH },
      { laneId, stage: "replay", dueBy: startedBy, limit: BATCH },
      // Read at least as far as a claim does, because a claim leaves expired rows for the sweep.
      { laneId, stage: "retry", dueBy: now, limit: Math.max(BATCH, rules.limits.concurrency) },
    ])),
  ];

  const distinct = new Map(candidates.map((row) => [row.deliveryId, row]));
  return [...distinct.values()].flatMap((row) => {
    const reason = reasonToGiveUp(runOf(row), rules.retry, state.breaker.state === "closed", now);
    return reason ? [asDeadLetter(row, reason)] : [];
  });
}

function oldestRetries(
  { db }: Transaction,
  laneId: number,
  startedBy: number,
): Promise<QueueRow[]> {
  return db
    .selectFrom("deliveryQueue")
    .selectAll()
    .where("laneId", "=", laneId)
    .where("stage", "=", sql.lit("retry"))
    .where("runStartedAt", "<=", startedBy)
    .orderBy("runStartedAt")
    .limit(BATCH)
    .execute();
}
