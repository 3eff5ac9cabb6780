import { MEGABYTE } from "../../model/size.ts";
import type { Session } from "../session.ts";

/** Small enough that deleting never keeps a delivery waiting long. */
export const BATCH = 200;
const BATCH_BYTES = 16 * MEGABYTE;

/** As many of `rows` as make one batch, and at least one. */
export function oneBatch<Row extends { size: number; deliveries?: number }>(rows: Row[]): Row[] {
  let bytes = 0;
  let count = 0;
  return rows.filter(({ size, deliveries = 1 }) => {
    const fits = bytes < BATCH_BYTES && count < BATCH;
    bytes += size;
    count += deliveries;
    return fits;
  });
}

export async function deleteAttempts({ db, dialect }: Session, deliveryIds: string[]) {
  await db.deleteFrom("attempts").where(dialect.among("deliveryId", deliveryIds)).execute();
}

/** The caller holds the mark `erasure`, so no delivery can be added to these meanwhile. */
export function deleteBareEvents({ db, dialect }: Session, eventIds: string[]) {
  return db
    .deleteFrom("events")
    .where(dialect.among("id", eventIds))
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("deliveries").select("id").whereRef("eventId", "=", "events.id"))),
    )
    .returning("size")
    .execute();
}
