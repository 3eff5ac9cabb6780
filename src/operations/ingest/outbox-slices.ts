import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";

/**
 * Reads `count` characters of an outbox row's payload, after the first `skipped`, or all of it if
 * `range` is null. Null if the row is gone. On SQLite an application may have inserted bytes.
 */
export async function readOutboxSlice(
  { db }: Transaction,
  id: number,
  range: { skipped: number; count: number } | null,
): Promise<string | Uint8Array | null> {
  const slice = range
    ? sql<string>`substr(payload, ${range.skipped + 1}, ${range.count})`
    : sql<string>`payload`;
  const row = await db
    .selectFrom("outbox")
    .select(slice.as("slice"))
    .where("id", "=", id)
    .executeTakeFirst();
  return row?.slice ?? null;
}
