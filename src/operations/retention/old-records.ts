import { sql } from "kysely";
import { takeNamedLock } from "../../db/metadata.ts";
import type { Transaction } from "../../db/transaction.ts";
import { idFloor } from "../../model/ids.ts";
import { IS_UNUSED_CHANGE } from "../destinations/changes.ts";
import { deleteAbandonedPayload, findAbandonedPayload } from "../ingest/large-payloads.ts";
import { BATCH } from "./erase.ts";

/** How long transitions, counts, and finished replays and jobs are kept. */
const RECORDS_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export async function hasOldRecords(tx: Transaction, auditKeptMs: number): Promise<boolean> {
  for (const { batch } of oldRecords(tx.now, auditKeptMs)) {
    if ((await batch.execute(tx.db)).rows.length > 0) return true;
  }
  return (await findAbandonedPayload(tx)) !== undefined;
}

/** Deletes one batch of expired rows from each of the small tables. */
export async function deleteOldRecords(tx: Transaction, auditKeptMs: number): Promise<void> {
  await takeNamedLock(tx, "erasure");
  for (const { table, key, batch } of oldRecords(tx.now, auditKeptMs)) {
    await sql`delete from ${table} where (${key}) in (${batch})`.execute(tx.db);
  }
  await deleteAbandonedPayload(tx);
}

/** A cancelled replay stays until it has released its items. */
const REPLAY_END = "case when phase = 'ended' then finished_at end";

function oldRecords(now: number, auditKeptMs: number) {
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
    { name: "audit_entries", columns: "id", isOld: sql`id < ${idFloor("aud", now - auditKeptMs)}` },
  ];

  return kinds.map(({ name, columns, isOld }) => {
    const [table, key] = [sql.table(name), sql.raw(columns)];
    return { table, key, batch: sql`select ${key} from ${table} where ${isOld} limit ${BATCH}` };
  });
}
