import { sql } from "kysely";
import { takeNamedLock } from "../../db/metadata.ts";
import { PAYLOAD_ERASED } from "../../db/stored-payload.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { notFound } from "../../model/errors.ts";
import { audit } from "../access/audit-log.ts";
import { cancelDeliveries, findLanesToLock } from "../deliveries/cancel.ts";
import { readDelivery } from "../deliveries/deliveries.ts";
import { getEvent } from "../deliveries/events.ts";
import { deletePayloadsOf } from "../ingest/large-payloads.ts";
import { waitForLanes } from "../queue/wait-for-lanes.ts";
import { BATCH, limitToBatch } from "./erase.ts";

// Erases what was sent or answered, and keeps the rest of the history.

export async function erasePayload(tx: Transaction, id: string): Promise<void> {
  const { tenant } = await getEvent(tx, id);
  await erasePayloads(tx, [id]);
  await audit(tx, { action: "event.erase-payload", resourceId: id, tenant });
}

/** The next batch of events whose own `payloadRetention` has ended. */
export async function findExpiredPayloads({ db, now }: Transaction): Promise<string[]> {
  const rows = await db
    .selectFrom("events")
    .select(["id", "size", "deliveries"])
    .where(sql<boolean>`payload_expires_at > ${sql.lit(PAYLOAD_ERASED)}`)
    .where("payloadExpiresAt", "<=", now)
    .orderBy("payloadExpiresAt")
    .limit(BATCH)
    .execute();
  return limitToBatch(rows).map(({ id }) => id);
}

/** Cancels the events' pending deliveries, which have nothing left to send. */
export async function erasePayloads(tx: Transaction, ids: string[]): Promise<void> {
  const { db, dialect } = tx;
  await waitForLanes(tx, await findLanesToLock(tx, "eventId", ids));
  await takeNamedLock(tx, "erasure");
  // Read again: until the lock above was taken, an event could gain a delivery. This locks the lanes
  // of the finished ones too, so that none is replayed meanwhile.
  await cancelDeliveries(tx, await findDeliveryIds(tx, ids), "pending");

  const events = db.selectFrom("events").select(["id", "size"]).where(dialect.inList("id", ids));
  await deletePayloadsOf(tx, await events.execute());
  await db
    .updateTable("events")
    .set({ payload: new Uint8Array(), size: 0, payloadExpiresAt: PAYLOAD_ERASED })
    .where(dialect.inList("id", ids))
    .execute();
}

/** Of one attempt, or of all that the delivery has had. */
export async function eraseResponses(tx: Transaction, id: string, number?: number): Promise<void> {
  const { tenant } = await readDelivery(tx, id);
  const { numUpdatedRows } = await tx.db
    .updateTable("attempts")
    .set({ responseBody: null, responseHeaders: null, responseTruncated: null })
    .where("deliveryId", "=", id)
    .where((eb) => eb.and({ number }))
    .executeTakeFirstOrThrow();
  if (number && numUpdatedRows === 0n) throw notFound("attempt", String(number));

  const changes = changesBetween(null, { attempt: number });
  await audit(tx, { action: "delivery.erase-responses", resourceId: id, tenant, changes });
}

async function findDeliveryIds({ db, dialect }: Transaction, eventIds: string[]) {
  const query = db.selectFrom("deliveries").select("id").where(dialect.inList("eventId", eventIds));
  return (await query.execute()).map(({ id }) => id);
}
