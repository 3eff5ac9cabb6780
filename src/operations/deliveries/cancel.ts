import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import type { Delivery } from "../../model/delivery.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { auditBulk } from "../access/audit-log.ts";
import { cancelQueued, endDeliveries } from "../queue/end-deliveries.ts";
import { findQueueRows } from "../queue/queue.ts";
import { waitForLanes } from "../queue/wait-for-lanes.ts";
import { recordActions } from "./actions.ts";
import { auditDelivery } from "./audit.ts";
import { readDelivery } from "./deliveries.ts";

/** How many deliveries a bulk cancel handles in one transaction. */
export const CANCEL_BATCH = 200;

/** Stops a pending delivery, or discards a dead letter. */
export async function cancelDelivery(tx: Transaction, id: string): Promise<Delivery> {
  await lockLanesOfDeliveries(tx, [id]);

  const { status } = await readDelivery(tx, id);
  if (status === "succeeded" || status === "cancelled") {
    throw new ReknockError(
      "wrong_state",
      `Delivery ${quote(id)} is already ${status}. Only a pending or dead one can be cancelled.`,
    );
  }
  await cancelLocked(tx, [id], status, { isBulk: false });
  return auditDelivery(tx, "delivery.cancel", id);
}

/** Cancels the first batch of a caller's bulk cancel, and logs the whole of it. */
export async function startCancelling(
  tx: Transaction,
  ids: string[],
  filter: { status: "pending" | "dead"; tenant?: string },
): Promise<number> {
  const changes = changesBetween(null, { filter });
  await auditBulk(tx, { action: "delivery.cancel-many", resourceId: null, changes }, filter.tenant);
  return cancelDeliveries(tx, ids, filter.status);
}

/** Cancels those of `ids` that still have `status`, and returns how many. */
export async function cancelDeliveries(
  tx: Transaction,
  ids: string[],
  status: "pending" | "dead",
): Promise<number> {
  await waitForLanes(tx, await findLanesToLock(tx, "id", ids));
  await lockLanesOfDeliveries(tx, ids);
  return cancelLocked(tx, ids, status, { isBulk: true });
}

/** The caller must hold the deliveries' lanes. */
async function cancelLocked(
  tx: Transaction,
  ids: string[],
  status: "pending" | "dead",
  { isBulk }: { isBulk: boolean },
): Promise<number> {
  if (status === "pending") {
    const rows = (await findQueueRows(tx, ids)).filter((row) => !row.cancelled);
    await cancelQueued(tx, rows);
    const cancelled = rows.map(({ deliveryId }) => deliveryId);
    await recordActions(tx, cancelled, { type: "cancel", isBulk });
    tx.effects.laneIds.push(...new Set(rows.map(({ laneId }) => laneId)));
    return rows.length;
  }

  const rows = await tx.db
    .selectFrom("deliveries")
    .select(["id", "status"])
    .where(tx.dialect.inList("id", ids))
    .execute();
  const dead = rows.filter((row) => row.status === "dead").map(({ id }) => id);
  await endDeliveries(
    tx,
    dead.map((deliveryId) => ({ deliveryId, outcome: { kind: "cancelled" }, row: null })),
  );
  await recordActions(tx, dead, { type: "discard", isBulk });
  return dead.length;
}

export async function lockLanesOfDeliveries(tx: Transaction, ids: string[]): Promise<void> {
  await tx.dialect.lockLanes(await findLanesToLock(tx, "id", ids), []);
}

/**
 * The lanes under which the deliveries with these ids, or of these events, can change. A delivery
 * has two such lanes if it is still queued for a deleted destination whose id has been used again.
 */
export async function findLanesToLock(
  tx: Transaction,
  by: "id" | "eventId",
  ids: string[],
): Promise<number[]> {
  const rows = await tx.db
    .selectFrom("deliveries")
    .leftJoin("deliveryQueue", "deliveryQueue.deliveryId", "deliveries.id")
    .leftJoin("destinations", "destinations.id", "deliveries.destinationId")
    .select(["deliveryQueue.laneId as queuedIn", "destinations.laneId"])
    .where(tx.dialect.inList(`deliveries.${by}`, ids))
    .execute();

  const laneIds = rows.flatMap(({ queuedIn, laneId }) => [queuedIn ?? [], laneId ?? []].flat());
  return [...new Set(laneIds)];
}
