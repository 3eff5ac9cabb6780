import type { Transaction } from "../../db/transaction.ts";
import { MEGABYTE } from "../../model/size.ts";
import { deletePayloadsOf } from "../ingest/large-payloads.ts";

/** Small enough that deleting never keeps a delivery waiting long. */
export const BATCH = 200;
const BATCH_BYTES = 16 * MEGABYTE;

/** The first rows that fit in one batch, by count and by payload bytes. Always at least one. */
export function limitToBatch<Row extends { size: number; deliveries?: number }>(
  rows: Row[],
  limit = BATCH,
): Row[] {
  let bytes = 0;
  let count = 0;
  return rows.filter(({ size, deliveries = 1 }) => {
    const fits = bytes < BATCH_BYTES && count < limit;
    bytes += size;
    count += deliveries;
    return fits;
  });
}

/** Deletes the attempts of these deliveries, and the record of what callers did to them. */
export async function deleteHistory({ db, dialect }: Transaction, deliveryIds: string[]) {
  for (const table of ["attempts", "deliveryActions"] as const) {
    await db.deleteFrom(table).where(dialect.inList("deliveryId", deliveryIds)).execute();
  }
}

/**
 * The caller must hold the lock `erasure`, so that no delivery is added to these events meanwhile.
 */
export async function deleteEventsWithoutDeliveries(tx: Transaction, eventIds: string[]) {
  const { db, dialect } = tx;
  const deleted = await db
    .deleteFrom("events")
    .where(dialect.inList("id", eventIds))
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("deliveries").select("id").whereRef("eventId", "=", "events.id"))),
    )
    .returning(["id", "size"])
    .execute();
  await deletePayloadsOf(tx, deleted);
}
