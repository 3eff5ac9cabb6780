import { takeNamedLock } from "../../db/metadata.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import type { Delivery } from "../../model/delivery.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { audit } from "../access/audit-log.ts";
import { findDestination } from "../destinations/destinations.ts";
import { createDeliveries } from "../ingest/create-deliveries.ts";
import { findRoutes, notInTenant } from "../ingest/routing.ts";
import { recordActions } from "./actions.ts";
import { readDelivery } from "./deliveries.ts";
import { assertHasPayload, getEvent } from "./events.ts";

/** Sends a stored event to a destination that has no delivery of it. */
export async function routeEvent(
  tx: Transaction,
  eventId: string,
  destinationId: string,
): Promise<Delivery> {
  // The lock keeps retention from deleting the event, and makes concurrent calls run in turn.
  await takeNamedLock(tx, "erasure");

  const event = await getEvent(tx, eventId);
  const route = (await findRoutes(tx, [destinationId])).get(destinationId);
  const isVisible = (await findDestination(tx, destinationId)) !== null;
  if (!isVisible || route?.tenant !== event.tenant) throw notInTenant(destinationId, event.tenant);
  assertHasPayload(event);
  await assertNotRouted(tx, eventId, destinationId);

  const [deliveryId = ""] = await createDeliveries(tx, [{ event, route }]);
  await recordActions(tx, [deliveryId], { type: "send" });
  await tx.db
    .updateTable("events")
    .set((eb) => ({ deliveries: eb("deliveries", "+", 1) }))
    .where("id", "=", eventId)
    .execute();
  const changes = changesBetween(null, { destinationId, deliveryId });
  await audit(tx, { action: "event.deliver", resourceId: eventId, tenant: event.tenant, changes });
  return readDelivery(tx, deliveryId);
}

async function assertNotRouted({ db }: Transaction, eventId: string, destinationId: string) {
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
