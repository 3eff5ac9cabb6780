import { sql } from "kysely";
import type { OutboxRow } from "../../db/rows/events.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { NewEvent } from "../../model/event.ts";
import { MEGABYTE } from "../../model/size.ts";
import { DEFAULT_TENANT } from "../../model/topics.ts";
import { isDeferral, storeEvents } from "./accept-events.ts";
import { MAX_INLINE_BYTES } from "./large-payloads.ts";
import { noteSetAside } from "./outbox-alert.ts";

/** An outbox row as it is read. A large `payload` is null, and is read with `readOutboxSlice`. */
export interface OutboxEntry extends Omit<OutboxRow, "payload" | "problem"> {
  payload: string | null;
  size: number;
}

export interface OutboxQuery {
  limit: number;
  skippedTenants: string[];
}

export interface OutboxPage {
  entries: OutboxEntry[];
  /** More rows may match. */
  isFull: boolean;
}

export interface InvalidRow {
  id: number;
  problem: string;
}

export interface Drained {
  setAside: InvalidRow[];
  /** How many rows stay in the outbox because the transaction had no room for their deliveries. */
  deferred: number;
  /** At least one new event was stored, with a delivery in the queue. */
  hasQueued: boolean;
}

const MAX_BYTES = 4 * MEGABYTE;

/** Reads the oldest outbox rows. No cursor is kept, because a row with a low id can commit late. */
export async function peekOutbox(tx: Transaction, query: OutboxQuery): Promise<OutboxPage> {
  const rows = await firstRows(tx, query);
  const ids = idsWithinBytes(rows);
  if (ids.length === 0) return { entries: [], isFull: false };

  const size = sql<number>`octet_length(payload)`;
  const entries = await tx.db
    .selectFrom("outbox")
    .select(["id", "type", "tenant", "contentType", "orderingKey", "idempotencyKey"])
    .select(size.as("size"))
    .select(
      sql<string | null>`case when ${size} <= ${MAX_INLINE_BYTES} then payload end`.as("payload"),
    )
    .where(tx.dialect.inList("id", ids))
    .orderBy("id")
    .execute();
  return { entries, isFull: rows.length === query.limit || ids.length < rows.length };
}

/**
 * Turns outbox rows into events and deletes them. Workers that read the same rows wait for the
 * rows' locks, which preserves order, and then skip any that are gone.
 */
export async function drainOutbox(
  tx: Transaction,
  good: { id: number; event: NewEvent }[],
  bad: InvalidRow[],
): Promise<Drained> {
  const { db, dialect } = tx;
  const locked = await lockRows(
    tx,
    [...good, ...bad].map(({ id }) => id),
  );
  const taken = good.filter(({ id }) => locked.has(id));
  dialect.assertRoom();
  const answers = await storeEvents(
    tx,
    taken.map(({ event }) => [event]),
  );

  const sent: number[] = [];
  const setAside = bad.filter(({ id }) => locked.has(id));
  taken.forEach(({ id }, index) => {
    const answer = answers[index];
    if (Array.isArray(answer)) sent.push(id);
    else if (answer && !isDeferral(answer)) setAside.push({ id, problem: answer.message });
  });

  await db.deleteFrom("outbox").where(dialect.inList("id", sent)).execute();
  await dialect.update("outbox", "id", setAside);
  await noteSetAside(tx, setAside);
  const deferred = answers.filter(isDeferral).length;
  return { setAside, deferred, hasQueued: tx.effects.laneIds.length > 0 };
}

function firstRows({ db }: Transaction, { limit, skippedTenants }: OutboxQuery) {
  return db
    .selectFrom("outbox")
    .select(["id", sql<number>`octet_length(payload)`.as("size")])
    .where("problem", "is", null)
    .$if(skippedTenants.length > 0, (query) =>
      query.where(sql<string>`coalesce(tenant, ${DEFAULT_TENANT})`, "not in", skippedTenants),
    )
    .orderBy("id")
    .limit(limit)
    .execute();
}

function idsWithinBytes(rows: { id: number; size: number }[]): number[] {
  const ids: number[] = [];
  let bytes = 0;
  for (const { id, size } of rows) {
    if (bytes >= MAX_BYTES) break;
    bytes += size;
    ids.push(id);
  }
  return ids;
}

/** Locks with an update that changes nothing, because SQLite has no `select … for update`. */
async function lockRows({ db, dialect }: Transaction, ids: number[]): Promise<Set<number>> {
  const rows = await db
    .updateTable("outbox")
    .set({ problem: null })
    .where(dialect.inList("id", ids))
    .where("problem", "is", null)
    .returning("id")
    .execute();
  return new Set(rows.map(({ id }) => id));
}
