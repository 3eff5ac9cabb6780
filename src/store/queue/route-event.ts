import type { Delivery } from "../../model/delivery.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { readDelivery } from "../deliveries.ts";
import { getEvent } from "../events.ts";
import { lockMark } from "../marks.ts";
import type { Session } from "../session.ts";
import { createDeliveries } from "./enqueue.ts";
import { findRoutes, notInTenant } from "./router.ts";

/** Sends a stored event to a destination that has no delivery of it. */
export async function routeEvent(
  session: Session,
  eventId: string,
  destinationId: string,
): Promise<Delivery> {
  // Keeps the event from being erased meanwhile, and two of these from both passing the check.
  await lockMark(session, "erasure");

  const event = await getEvent(session, eventId);
  const route = (await findRoutes(session, [destinationId])).get(destinationId);
  if (route?.tenant !== event.tenant) throw notInTenant(destinationId, event.tenant);
  await assertNotRouted(session, eventId, destinationId);

  const [deliveryId = ""] = await createDeliveries(session, [{ event, route }]);
  await session.db
    .updateTable("events")
    .set((eb) => ({ deliveries: eb("deliveries", "+", 1) }))
    .where("id", "=", eventId)
    .execute();
  return readDelivery(session, deliveryId);
}

async function assertNotRouted({ db }: Session, eventId: string, destinationId: string) {
  const deliveries = await db
    .selectFrom("deliveries")
    .select(["id", "destinationId"])
    .where("eventId", "=", eventId)
    .execute();

  const existing = deliveries.find((delivery) => delivery.destinationId === destinationId);
  if (existing) {
    throw new ReknockError(
      "wrong_state",
      `This event already has a delivery to ${quote(destinationId)}. ` +
        `To send it again, POST /v1/deliveries/${existing.id}/replay.`,
    );
  }
}
