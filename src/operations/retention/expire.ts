import { sql } from "kysely";
import { takeNamedLock } from "../../db/metadata.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { DeliveryStatus } from "../../model/delivery.ts";
import { idCeiling } from "../../model/ids.ts";
import { IS_UNUSED_CHANGE } from "../destinations/changes.ts";
import { deleteAbandonedPayload, findAbandonedPayload } from "../ingest/large-payloads.ts";
import { BATCH, deleteEventsWithoutDeliveries, deleteHistory, limitToBatch } from "./erase.ts";

/** One kind of history, and the time before which it is no longer kept. */
export interface Expiry {
  kind: Exclude<DeliveryStatus, "pending"> | "unrouted";
  before: number;
}

/** How long transitions, counts, and finished replays and jobs are kept. */
const RECORDS_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** The next batch of expired ids. A row is created before it finishes, so ids bound the search. */
export async function findExpired(
  { db }: Transaction,
  { kind, before }: Expiry,
  after: string,
): Promise<string[]> {
  const rows =
    kind === "unrouted"
      ? await db
          .selectFrom("events")
          .select(["id", "size"])
          .where("deliveries", "=", sql.lit(0))
          .where("id", ">", after)
          .where("id", "<", idCeiling("evt", before))
          .where("createdAt", "<", before)
          .orderBy("id")
          .limit(BATCH)
          .execute()
      : await db
          .selectFrom("deliveries")
          .select("id")
          .select(sql<number>`(select size from events where id = deliveries.event_id)`.as("size"))
          .where("status", "=", sql.lit(kind))
          .where("id", ">", after)
          .where("id", "<", idCeiling("dlv", before))
          .where("finishedAt", "<", before)
          .orderBy("id")
          .limit(BATCH)
          .execute();
  return limitToBatch(rows).map(({ id }) => id);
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

export async function hasOldRecords(tx: Transaction): Promise<boolean> {
  for (const { batch } of oldRecords(tx.now)) {
    if ((await batch.execute(tx.db)).rows.length > 0) return true;
  }
  return (await findAbandonedPayload(tx)) !== undefined;
}

/** Deletes one batch of expired rows from each of the small tables. */
export async function deleteOldRecords(tx: Transaction): Promise<void> {
  await takeNamedLock(tx, "erasure");
  for (const { table, key, batch } of oldRecords(tx.now)) {
    await sql`delete from ${table} where (${key}) in (${batch})`.execute(tx.db);
  }
  await deleteAbandonedPayload(tx);
}

/** A cancelled replay stays until it has released its items. */
const REPLAY_END = "case when phase = 'ended' then finished_at end";

function oldRecords(now: number) {
  const expiring = [
    { name: "idempotency_keys", columns: "id", time: "expires_at", keptMs: 0 },
    { name: "portal_tokens", columns: "id", time: "expires_at", keptMs: 0 },
    { name: "transitions", columns: "lane_id, id", time: "at", keptMs: RECORDS_KEPT_MS },
    { name: "outcome_counts", columns: "subject, minute", time: "minute", keptMs: RECORDS_KEPT_MS },
    { name: "bulk_jobs", columns: "id", time: "finished_at", keptMs: RECORDS_KEPT_MS },
    { name: "bulk_replays", columns: "id", time: REPLAY_END, keptMs: RECORDS_KEPT_MS },
    // Kept longer, so that they do not go before a replay that ran for days.
    {
      name: "replay_outcomes",
      columns: "replay_id, lane_id",
      time: "updated_at",
      keptMs: 2 * RECORDS_KEPT_MS,
    },
  ];

  const kinds = [
    ...expiring.map(({ time, keptMs, ...kind }) => ({
      ...kind,
      isOld: sql<boolean>`${sql.raw(time)} < ${now - keptMs}`,
    })),
    { name: "destination_changes", columns: "id", isOld: IS_UNUSED_CHANGE },
  ];

  return kinds.map(({ name, columns, isOld }) => {
    const [table, key] = [sql.table(name), sql.raw(columns)];
    return { table, key, batch: sql`select ${key} from ${table} where ${isOld} limit ${BATCH}` };
  });
}
