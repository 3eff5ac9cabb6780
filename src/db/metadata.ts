import { sql } from "kysely";
import type { Transaction } from "./transaction.ts";

// A row of the metadata table holds a fact about the whole database, and also serves as a lock.

/**
 * - `encryption`: a known text, encrypted, against which a process checks its key.
 * - `key-rotation`: JSON of how far the secrets have moved to a new key.
 * - `sealed`: exists once everything that was stored in plain text has been encrypted.
 * - `erasure`: locked to delete history, or to add a delivery to a stored event.
 * - `outbox-alert`: JSON of the outbox rows that were set aside since the last alert about them.
 * - `portal-quotas`: locked to count a tenant's running replays, before it starts one more.
 */
type Name = "encryption" | "key-rotation" | "sealed" | "erasure" | "outbox-alert" | "portal-quotas";

/** Creates the row if needed, and locks it until the commit. Call this before locking any lane. */
export async function takeNamedLock({ db }: Transaction, name: Name): Promise<void> {
  await db
    .insertInto("metadata")
    .values({ name, value: "" })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value: sql`metadata.value` }))
    .execute();
}

export async function readMetadata({ db }: Transaction, name: Name): Promise<string | undefined> {
  const row = await db
    .selectFrom("metadata")
    .select("value")
    .where("name", "=", name)
    .executeTakeFirst();
  return row?.value;
}

/** The caller must hold the lock of the same name. */
export async function writeMetadata({ db }: Transaction, name: Name, value: string): Promise<void> {
  await db.updateTable("metadata").set({ value }).where("name", "=", name).execute();
}
