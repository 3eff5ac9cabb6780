import { sql } from "kysely";
import type { Session } from "./session.ts";

// A mark is a named row: a fact about the whole database, or just something to lock.

type Name = "encryption" | "sealed" | "erasure" | "portal-quotas";

/** Held until the transaction ends. It is taken before any lane's lock. */
export async function lockMark({ db }: Session, name: Name): Promise<void> {
  await db
    .insertInto("marks")
    .values({ name, value: "" })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value: sql`marks.value` }))
    .execute();
}

export async function readMark({ db }: Session, name: Name): Promise<string | undefined> {
  const row = await db
    .selectFrom("marks")
    .select("value")
    .where("name", "=", name)
    .executeTakeFirst();
  return row?.value;
}

export async function writeMark({ db }: Session, name: Name, value: string): Promise<void> {
  await db.updateTable("marks").set({ value }).where("name", "=", name).execute();
}
