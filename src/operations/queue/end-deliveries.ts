import type { DeliveryRow, QueueRow } from "../../db/rows/deliveries.ts";
import type { CommitEffects, Transaction } from "../../db/transaction.ts";
import type { DeadReason } from "../../policy/decision.ts";
import { dequeue } from "./queue.ts";
import { lanesOfLeased, recallLeasesAhead } from "./recall-leases.ts";
import { countReplayOutcomes } from "./replay-outcomes.ts";

/** A delivery to end, and how it ends. */
export interface Ending {
  deliveryId: string;
  /** `laneId` is the lane whose alerts and charts count the dead letter. */
  outcome:
    | { kind: "succeeded" | "cancelled" }
    | { kind: "dead"; reason: DeadReason; laneId: number };
  /** The queue row to delete. Null if there is none, or if it must stay for a request in flight. */
  row: QueueRow | null;
  /** Given when an attempt ends the delivery. All endings of one call have it, or none has. */
  lastAttempt?: Pick<DeliveryRow, "attemptCount" | "lastStatusCode">;
}

/**
 * Marks deliveries as succeeded, dead or cancelled. Every delivery ends here, and so every dead
 * letter is made here, whether an attempt, a sweep, a cancel or a disabled destination decided it.
 */
export async function endDeliveries(tx: Transaction, endings: Ending[]): Promise<void> {
  const changes = endings.map(({ deliveryId, outcome, lastAttempt }) => ({
    id: deliveryId,
    status: outcome.kind,
    reason: outcome.kind === "dead" ? outcome.reason : null,
    finishedAt: tx.now,
    ...lastAttempt,
  }));
  await tx.dialect.update("deliveries", "id", changes);

  const rows = endings.flatMap(({ row }) => row ?? []);
  await dequeue(tx, rows);
  await reportDeadLetters(tx, endings);
  if (rows.some(({ replayId }) => replayId !== null)) await countReplayOutcomes(tx, endings);
}

/**
 * Cancels queued deliveries. A leased row stays in the queue until its result comes, so that its
 * request still counts toward the destination's limits and still gets recorded.
 */
export async function cancelQueued(tx: Transaction, rows: QueueRow[]): Promise<void> {
  const leased = rows.filter((row) => row.stage === "leased");
  await tx.dialect.update(
    "deliveryQueue",
    "deliveryId",
    leased.map(({ deliveryId }) => ({ deliveryId, cancelled: 1 })),
  );
  await recallLeasesAhead(tx, lanesOfLeased(leased));

  await endDeliveries(
    tx,
    rows.map((row) => ({
      deliveryId: row.deliveryId,
      outcome: { kind: "cancelled" },
      row: row.stage === "leased" ? null : row,
    })),
  );
}

/** The alert triggers are written in this transaction, so that a crash cannot lose an alert. */
function reportDeadLetters({ dialect, effects }: Transaction, endings: Ending[]): Promise<void> {
  const groups = new Map<string, CommitEffects["deadLetters"][number]>();
  for (const { outcome } of endings) {
    if (outcome.kind !== "dead") continue;

    const { laneId, reason } = outcome;
    const count = (groups.get(`${laneId} ${reason}`)?.count ?? 0) + 1;
    groups.set(`${laneId} ${reason}`, { laneId, reason, count });
  }

  const counted = [...groups.values()];
  effects.deadLetters = effects.deadLetters.concat(counted);
  const triggers = counted.map(({ laneId, reason, count }) => ({ laneId, kind: reason, count }));
  return dialect.insert("alertTriggers", triggers);
}
