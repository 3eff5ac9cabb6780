import type { z } from "zod";
import { byId, readPage } from "../../db/paging.ts";
import type { KeyRow } from "../../db/rows/access.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { newId } from "../../model/ids.ts";
import type { ApiKey, keyQuery } from "../../model/key.ts";
import type { Page } from "../../model/page.ts";
import { formatTime } from "../../model/time.ts";
import { audit } from "./audit-log.ts";
import { isNotErasing, useExactTenant } from "./tenant-use.ts";

export type NewKey = Pick<KeyRow, "hash" | "hint" | "name" | "scope" | "tenant">;

/** A fixed id, so that of several processes starting at once only one creates the first key. */
const FIRST_KEY_ID = "key_0";

/** `lastUsedAt` is written no more often than this, so that requests cause next to no writes. */
const LAST_USE_PRECISION_MS = 60_000;

export async function createKey(
  tx: Transaction,
  key: NewKey,
  lifeMs: number | null,
): Promise<ApiKey> {
  const { now } = tx;
  if (key.tenant !== null) await useExactTenant(tx, key.tenant);

  const row = await tx.db
    .insertInto("accessKeys")
    .values({ ...key, id: newId("key", now), createdAt: now, expiresAt: lifeMs && now + lifeMs })
    .returningAll()
    .executeTakeFirstOrThrow();
  const created = toKey(row);
  const { id, name, scope, tenant, expiresAt } = created;
  const changes = changesBetween(null, { name, scope, expiresAt });
  await audit(tx, { action: "key.create", resourceId: id, tenant, changes });
  return created;
}

/** Creates the key only if there has never been one for the operator, and says whether it did. */
export async function createFirstKey({ db, now }: Transaction, key: NewKey): Promise<boolean> {
  const ofOperator = db.selectFrom("accessKeys").select("id").where("tenant", "is", null);
  if (await ofOperator.limit(1).executeTakeFirst()) return false;

  const created = await db
    .insertInto("accessKeys")
    .values({ ...key, id: FIRST_KEY_ID, createdAt: now })
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .executeTakeFirst();
  return created !== undefined;
}

export function listKeys(
  { db }: Transaction,
  { limit, cursor, ...equal }: z.output<typeof keyQuery>,
): Promise<Page<ApiKey>> {
  const query = db
    .selectFrom("accessKeys")
    .selectAll()
    .where((eb) => eb.and(equal));
  return readPage(query, { limit, cursor }, byId("key"), toKey);
}

/** Null if no key has the id or the hash. */
export async function revokeKey(tx: Transaction, id: string, hash: string): Promise<ApiKey | null> {
  const { db, now } = tx;
  const { numUpdatedRows } = await db
    .updateTable("accessKeys")
    .set({ revokedAt: now })
    .where((eb) => eb.or({ id, hash }))
    .where("revokedAt", "is", null)
    .executeTakeFirstOrThrow();
  const row = await db
    .selectFrom("accessKeys")
    .selectAll()
    .where((eb) => eb.or({ id, hash }))
    .executeTakeFirst();
  if (!row) return null;

  if (numUpdatedRows > 0n)
    await audit(tx, { action: "key.revoke", resourceId: row.id, tenant: row.tenant });
  return toKey(row);
}

/** Null unless the key works now. `isUseDue` says whether to call `noteKeyUse`. */
export async function findUsableKey({ db, now }: Transaction, hash: string) {
  const row = await db
    .selectFrom("accessKeys")
    .selectAll()
    .where("hash", "=", hash)
    .where("revokedAt", "is", null)
    .where(isNotErasing("access_keys"))
    .executeTakeFirst();
  if (!row || (row.expiresAt ?? Infinity) <= now) return null;

  return { ...toKey(row), isUseDue: now - (row.lastUsedAt ?? 0) >= LAST_USE_PRECISION_MS };
}

export async function noteKeyUse({ db, now }: Transaction, id: string): Promise<void> {
  await db.updateTable("accessKeys").set({ lastUsedAt: now }).where("id", "=", id).execute();
}

function toKey({ id, name, scope, tenant, hint, ...times }: KeyRow): ApiKey {
  return {
    id,
    name,
    scope,
    tenant,
    hint,
    createdAt: formatTime(times.createdAt),
    expiresAt: formatTime(times.expiresAt),
    lastUsedAt: formatTime(times.lastUsedAt),
    revokedAt: formatTime(times.revokedAt),
  };
}
