import type { KeyRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { newId } from "../../model/ids.ts";
import type { ApiKey, Scope } from "../../model/key.ts";
import { formatTime } from "../../model/time.ts";

export type NewKey = Pick<KeyRow, "hash" | "hint" | "name" | "scope">;

/** A fixed id, so that of several processes starting at once only one creates the first key. */
const FIRST_KEY_ID = "key_0";

export async function createKey({ db, now }: Transaction, key: NewKey): Promise<ApiKey> {
  const row = { ...key, id: newId("key", now), createdAt: now, revokedAt: null };
  await db.insertInto("accessKeys").values(row).execute();
  return toKey(row);
}

/** Creates the key only if there has never been one, and says whether it did. */
export async function createFirstKey({ db, now }: Transaction, key: NewKey): Promise<boolean> {
  if (await db.selectFrom("accessKeys").select("id").limit(1).executeTakeFirst()) return false;

  const created = await db
    .insertInto("accessKeys")
    .values({ ...key, id: FIRST_KEY_ID, createdAt: now })
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .executeTakeFirst();
  return created !== undefined;
}

export async function listKeys({ db }: Transaction): Promise<ApiKey[]> {
  const rows = await db.selectFrom("accessKeys").selectAll().orderBy("id", "desc").execute();
  return rows.map(toKey);
}

export async function revokeKey(
  { db, now }: Transaction,
  id: string,
  hash: string,
): Promise<ApiKey | null> {
  const row = await db
    .updateTable("accessKeys")
    .set((eb) => ({ revokedAt: eb.fn.coalesce("revokedAt", eb.val(now)) }))
    .where((eb) => eb.or({ id, hash }))
    .returningAll()
    .executeTakeFirst();
  return row ? toKey(row) : null;
}

export async function findKeyScope({ db }: Transaction, hash: string): Promise<Scope | null> {
  const row = await db
    .selectFrom("accessKeys")
    .select("scope")
    .where("hash", "=", hash)
    .where("revokedAt", "is", null)
    .executeTakeFirst();
  return row?.scope ?? null;
}

function toKey({ id, name, scope, hint, createdAt, revokedAt }: KeyRow): ApiKey {
  return {
    id,
    name,
    scope,
    hint,
    createdAt: formatTime(createdAt),
    revokedAt: formatTime(revokedAt),
  };
}
