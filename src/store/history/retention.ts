import { sql } from "kysely";
import type { DeliveryStatus } from "../../model/delivery.ts";
import { idCeiling } from "../../model/ids.ts";
import { lockMark } from "../marks.ts";
import type { Session } from "../session.ts";
import { BATCH, deleteAttempts, deleteBareEvents, oneBatch } from "./erase.ts";

/** One kind of history, and the time before which it is no longer kept. */
export interface Expiry {
  kind: Exclude<DeliveryStatus, "pending"> | "unrouted";
  before: number;
}

/** How long transitions, counts and finished replays are kept. */
const RECORDS_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** Whatever finished before a time was also created before it, so the oldest ids are enough. */
export async function findExpired(
  { db }: Session,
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
  return oneBatch(rows).map(({ id }) => id);
}

/** Deletes those of `ids` that are still expired. An event goes with its last delivery. */
export async function deleteExpired(
  session: Session,
  { kind, before }: Expiry,
  ids: string[],
): Promise<void> {
  await lockMark(session, "erasure");
  if (kind === "unrouted") return void (await deleteBareEvents(session, ids));

  const deleted = await session.db
    .deleteFrom("deliveries")
    .where(session.dialect.among("id", ids))
    .where("finishedAt", "<", before)
    .where(sql<boolean>`not exists (select 1 from queue where delivery_id = deliveries.id)`)
    .returning(["id", "eventId"])
    .execute();
  await deleteAttempts(
    session,
    deleted.map(({ id }) => id),
  );
  await deleteBareEvents(
    session,
    deleted.map(({ eventId }) => eventId),
  );
}

export async function hasOldRecords(session: Session): Promise<boolean> {
  for (const { batch } of oldRecords(session.now)) {
    if ((await batch.execute(session.db)).rows.length > 0) return true;
  }
  return false;
}

/** Deletes a batch of each kind of small record that has had its time. */
export async function deleteOldRecords(session: Session): Promise<void> {
  await lockMark(session, "erasure");
  for (const { table, key, batch } of oldRecords(session.now)) {
    await sql`delete from ${table} where (${key}) in (${batch})`.execute(session.db);
  }
}

function oldRecords(now: number) {
  const kinds = [
    { name: "idempotency_keys", columns: "id", time: "expires_at", keptMs: 0 },
    { name: "portal_links", columns: "id", time: "expires_at", keptMs: 0 },
    { name: "transitions", columns: "lane_id, id", time: "at", keptMs: RECORDS_KEPT_MS },
    { name: "counts", columns: "subject, minute", time: "minute", keptMs: RECORDS_KEPT_MS },
    { name: "replays", columns: "id", time: "finished_at", keptMs: RECORDS_KEPT_MS },
  ];

  return kinds.map(({ name, columns, time, keptMs }) => {
    const [table, key] = [sql.table(name), sql.raw(columns)];
    const isOld = sql`${sql.ref(time)} < ${now - keptMs}`;
    return { table, key, batch: sql`select ${key} from ${table} where ${isOld} limit ${BATCH}` };
  });
}
