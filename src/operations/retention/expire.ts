import { sql } from "kysely";
import { takeNamedLock } from "../../db/metadata.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { DeliveryStatus } from "../../model/delivery.ts";
import { idCeiling } from "../../model/ids.ts";
import { BATCH, deleteEventsWithoutDeliveries, deleteHistory, limitToBatch } from "./erase.ts";

/** One kind of history, and the time before which it is no longer kept. */
export interface Expiry {
  kind: Exclude<DeliveryStatus, "pending"> | "unrouted";
  before: number;
  /** Set for a tenant that has a retention of its own. */
  tenant?: string;
}

export interface ExpiredBatch {
  ids: string[];
  /** The last id that was read, or null if there was none. */
  cursor: string | null;
  /** Whether any row was left out because its tenant has a retention of its own. */
  hasSkipped: boolean;
}

/** The next batch of expired ids. A row is created before it finishes, so ids bound the search. */
export async function findExpired(
  tx: Transaction,
  expiry: Expiry,
  after: string,
): Promise<ExpiredBatch> {
  const rows = limitToBatch(await readExpired(tx, expiry, after));
  const isExempt = expiry.kind !== "dead" && expiry.tenant === undefined;
  const expired = rows.filter(({ ownRetention }) => !isExempt || ownRetention === null);
  return {
    ids: expired.map(({ id }) => id),
    cursor: rows.at(-1)?.id ?? null,
    hasSkipped: expired.length < rows.length,
  };
}

function readExpired({ db }: Transaction, { kind, before, tenant }: Expiry, after: string) {
  const ownRetention = sql<string | null>`(select retention from tenants where name = tenant)`.as(
    "ownRetention",
  );
  if (kind === "unrouted") {
    return db
      .selectFrom("events")
      .select(["id", "size", ownRetention])
      .where("deliveries", "=", sql.lit(0))
      .where((eb) => eb.and({ tenant }))
      .where("id", ">", after)
      .where("id", "<", idCeiling("evt", before))
      .where("createdAt", "<", before)
      .orderBy("id")
      .limit(BATCH)
      .execute();
  }
  // For one tenant, `|| ''` keeps the planner on the index by tenant.
  const status = tenant === undefined ? sql`status` : sql`status || ''`;
  return db
    .selectFrom("deliveries")
    .select(["id", ownRetention])
    .select(sql<number>`(select size from events where id = deliveries.event_id)`.as("size"))
    .where(status, "=", sql.lit(kind))
    .where((eb) => eb.and({ tenant }))
    .where("id", ">", after)
    .where("id", "<", idCeiling("dlv", before))
    .where("finishedAt", "<", before)
    .orderBy("id")
    .limit(BATCH)
    .execute();
}

/** Deletes those of `ids` that are still expired. An event is deleted with its last delivery. */
export async function deleteExpired(
  tx: Transaction,
  { kind, before }: Expiry,
  ids: string[],
): Promise<void> {
  await takeNamedLock(tx, "erasure");
  if (kind === "unrouted") return deleteEventsWithoutDeliveries(tx, ids);

  const deleted = await tx.db
    .deleteFrom("deliveries")
    .where(tx.dialect.inList("id", ids))
    .where("finishedAt", "<", before)
    .where(
      sql<boolean>`not exists (select 1 from delivery_queue where delivery_id = deliveries.id)`,
    )
    .returning(["id", "eventId"])
    .execute();
  await deleteHistory(
    tx,
    deleted.map(({ id }) => id),
  );
  await deleteEventsWithoutDeliveries(
    tx,
    deleted.map(({ eventId }) => eventId),
  );
}
