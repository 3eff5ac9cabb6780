import type { Delivery } from "../../model/delivery.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { readDelivery } from "../deliveries.ts";
import { findDestination } from "../destinations.ts";
import { getEvent } from "../events.ts";
import type { Session } from "../session.ts";
import type { QueueRow } from "../tables.ts";
import { lockLanesOfDelivery } from "./cancel.ts";
import { createDeliveries, enqueue } from "./enqueue.ts";
import { disabledError } from "./lane-status.ts";
import { notInTenant } from "./router.ts";
import { findQueueRow } from "./rows.ts";

/** Starts a finished delivery on a new run, with a fresh budget of attempts and age. */
export async function replayDelivery(session: Session, id: string): Promise<Delivery> {
  await lockLanesOfDelivery(session, id);

  const delivery = await readDelivery(session, id);
  if (delivery.status === "pending") {
    throw wrongState(`Delivery ${quote(id)} is still pending. Wait for it, or cancel it first.`);
  }
  const destination = await findDestination(session, delivery.destinationId);
  const inFlight = await findQueueRow(session, id);
  if (
    destination?.tenant !== delivery.tenant ||
    (inFlight && inFlight.laneId !== destination.laneId)
  ) {
    throw wrongState(
      `Destination ${quote(delivery.destinationId)} was deleted. Send the event to another ` +
        `with POST /v1/events/${delivery.eventId}/deliveries.`,
    );
  }
  if (destination.status === "disabled") throw disabledError(destination.id);

  if (inFlight) {
    await adoptRequestInFlight(session, inFlight);
  } else {
    const event = await getEvent(session, delivery.eventId);
    const { laneId } = destination;
    await enqueue(session, [
      { deliveryId: id, laneId, event, attemptsSoFar: delivery.attemptCount },
    ]);
  }
  await session.dialect.update("deliveries", "id", [
    { id, status: "pending", reason: null, finishedAt: null },
  ]);
  return readDelivery(session, id);
}

/** Sends a stored event to a destination that has no delivery of it. */
export async function routeEvent(
  session: Session,
  eventId: string,
  destinationId: string,
): Promise<Delivery> {
  const event = await getEvent(session, eventId);
  const destination = await findDestination(session, destinationId);
  if (destination?.tenant !== event.tenant) throw notInTenant(destinationId, event.tenant);

  await session.dialect.lockLanes([destination.laneId], []);
  await assertNotRouted(session, eventId, destinationId);

  const route = { destinationId, laneId: destination.laneId, status: destination.status };
  const [deliveryId = ""] = await createDeliveries(session, [{ event, route }]);
  await session.db
    .updateTable("events")
    .set((eb) => ({ deliveries: eb("deliveries", "+", 1) }))
    .where("id", "=", eventId)
    .execute();
  return readDelivery(session, deliveryId);
}

/** The request that was in flight when the delivery was cancelled becomes the new run's first. */
function adoptRequestInFlight({ dialect, now }: Session, row: QueueRow): Promise<void> {
  return dialect.update("queue", "deliveryId", [
    {
      deliveryId: row.deliveryId,
      cancelled: 0,
      runStartedAt: now,
      attemptsBeforeRun: row.attempts - 1,
      lastWaitMs: null,
      firstFailedAt: null,
    },
  ]);
}

async function assertNotRouted({ db }: Session, eventId: string, destinationId: string) {
  const deliveries = await db
    .selectFrom("deliveries")
    .select(["id", "destinationId"])
    .where("eventId", "=", eventId)
    .execute();

  const existing = deliveries.find((delivery) => delivery.destinationId === destinationId);
  if (existing) {
    throw wrongState(
      `This event already has a delivery to ${quote(destinationId)}. ` +
        `To send it again, POST /v1/deliveries/${existing.id}/replay.`,
    );
  }
}

function wrongState(message: string): ReknockError {
  return new ReknockError("wrong_state", message);
}
