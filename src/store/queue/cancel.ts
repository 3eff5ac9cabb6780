import type { Delivery } from "../../model/delivery.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { readDelivery } from "../deliveries.ts";
import type { Session } from "../session.ts";
import { cancelRows, markCancelled } from "./finish.ts";
import { findQueueRows } from "./rows.ts";

/** Stops a pending delivery, or discards a dead letter. */
export async function cancelDelivery(session: Session, id: string): Promise<Delivery> {
  await lockLanesOfDeliveries(session, [id]);

  const { status } = await readDelivery(session, id);
  if (status === "succeeded" || status === "cancelled") {
    throw new ReknockError(
      "wrong_state",
      `Delivery ${quote(id)} is already ${status}. Only a pending or dead one can be cancelled.`,
    );
  }
  await cancelDeliveries(session, [id], status);
  return readDelivery(session, id);
}

/** Cancels those of `ids` that still have `status`, and returns how many. */
export async function cancelDeliveries(
  session: Session,
  ids: string[],
  status: "pending" | "dead",
): Promise<number> {
  await lockLanesOfDeliveries(session, ids);

  if (status === "pending") {
    const rows = (await findQueueRows(session, ids)).filter((row) => !row.cancelled);
    await cancelRows(session, rows);
    session.news.laneIds.push(...new Set(rows.map(({ laneId }) => laneId)));
    return rows.length;
  }

  const rows = await session.db
    .selectFrom("deliveries")
    .select(["id", "status"])
    .where(session.dialect.among("id", ids))
    .execute();
  const dead = rows.filter((row) => row.status === "dead").map(({ id }) => id);
  await markCancelled(session, dead);
  return dead.length;
}

/**
 * Locks out whatever else could change these deliveries. That is two lanes for one that is still
 * queued for a deleted destination whose id has been used again.
 */
export async function lockLanesOfDeliveries(session: Session, ids: string[]): Promise<void> {
  const rows = await session.db
    .selectFrom("deliveries")
    .leftJoin("queue", "queue.deliveryId", "deliveries.id")
    .leftJoin("destinations", "destinations.id", "deliveries.destinationId")
    .select(["queue.laneId as queuedIn", "destinations.laneId"])
    .where(session.dialect.among("deliveries.id", ids))
    .execute();

  const laneIds = rows.flatMap(({ queuedIn, laneId }) => [queuedIn ?? [], laneId ?? []].flat());
  await session.dialect.lockLanes([...new Set(laneIds)], []);
}
