import { sql } from "kysely";
import type { OutboxRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { NewEvent } from "../../model/event.ts";
import { MEGABYTE } from "../../model/size.ts";
import { acceptEvents } from "./accept-events.ts";

/** An outbox row as it is read. `payload` is null if it is over the size limit. */
export type OutboxEntry = Omit<OutboxRow, "payload" | "problem"> & { payload: string | null };

export interface InvalidRow {
  id: number;
  problem: string;
}

const MAX_BYTES = 4 * MEGABYTE;

const FIRST_ROWS = `
  select id, octet_length(payload) as size from outbox where problem is null
  order by id limit 500`;

/** Reads the oldest outbox rows. No cursor is kept, because a row with a low id can commit late. */
export async function peekOutbox(tx: Transaction, maxPayload: number): Promise<OutboxEntry[]> {
  const ids = await firstIds(tx);
  if (ids.length === 0) return [];

  return tx.db
    .selectFrom("outbox")
    .select(["id", "type", "tenant", "contentType", "orderingKey", "idempotencyKey"])
    .select(
      sql<string | null>`case when octet_length(payload) <= ${maxPayload} then payload end`.as(
        "payload",
      ),
    )
    .where(tx.dialect.inList("id", ids))
    .orderBy("id")
    .execute();
}

/**
 * Turns outbox rows into events and deletes them, and returns the rows that were refused. Workers
 * that read the same rows wait for the rows' locks, which preserves order, and then skip any that
 * are gone.
 */
export async function drainOutbox(
  tx: Transaction,
  good: { id: number; event: NewEvent }[],
  bad: InvalidRow[],
): Promise<InvalidRow[]> {
  const { db, dialect } = tx;
  const locked = await lockRows(
    tx,
    [...good, ...bad].map(({ id }) => id),
  );
  const taken = good.filter(({ id }) => locked.has(id));
  const answers = await acceptEvents(
    tx,
    taken.map(({ event }) => [event]),
  );

  const sent: number[] = [];
  const setAside = bad.filter(({ id }) => locked.has(id));
  taken.forEach(({ id }, index) => {
    const answer = answers[index];
    if (answer && "message" in answer) setAside.push({ id, problem: answer.message });
    else sent.push(id);
  });

  await db.deleteFrom("outbox").where(dialect.inList("id", sent)).execute();
  await dialect.update("outbox", "id", setAside);
  return setAside;
}

async function firstIds({ dialect }: Transaction): Promise<number[]> {
  const rows = await dialect.select<{ id: number; size: number }>(FIRST_ROWS, []);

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
