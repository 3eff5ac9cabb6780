import type { Delivery } from "../../model/delivery.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { readDelivery } from "../deliveries.ts";
import { findDestination } from "../destinations.ts";
import type { Session } from "../session.ts";
import { cancelRows, markCancelled } from "./finish.ts";
import { findQueueRow } from "./rows.ts";

/** Stops a pending delivery, or discards a dead letter. */
export async function cancelDelivery(session: Session, id: string): Promise<Delivery> {
  await lockLanesOfDelivery(session, id);

  const { status } = await readDelivery(session, id);
  if (status === "succeeded" || status === "cancelled") {
    throw new ReknockError(
      "wrong_state",
      `Delivery ${quote(id)} is already ${status}. Only a pending or dead one can be cancelled.`,
    );
  }

  const row = await findQueueRow(session, id);
  if (row) {
    await cancelRows(session, [row]);
    session.news.laneIds.push(row.laneId);
  } else {
    await markCancelled(session, [id]);
  }
  return readDelivery(session, id);
}

/**
 * Locks out whatever else could change a delivery. That is two lanes if it is still queued for a
 * deleted destination whose id has been used again.
 */
export async function lockLanesOfDelivery(session: Session, id: string): Promise<void> {
  const { destinationId } = await readDelivery(session, id);
  const holders = [await findQueueRow(session, id), await findDestination(session, destinationId)];
  await session.dialect.lockLanes(
    holders.flatMap((holder) => (holder ? [holder.laneId] : [])),
    [],
  );
}
