import { sql } from "kysely";
import { ENCRYPTED_PREFIX } from "../../db/secret-cipher.ts";
import type { Transaction } from "../../db/transaction.ts";

/** Every column that `SecretCipher` writes, by table. A rotation goes through them in this order. */
export const ENCRYPTED_COLUMNS = {
  destinations: "target",
  destinationChanges: "target",
  inboundSources: "keyring",
  auditEntries: "changes",
  idempotencyKeys: "fingerprint",
  events: "headers",
} as const;

export type EncryptedTable = keyof typeof ENCRYPTED_COLUMNS;

// The cast restores the names, which `Object.keys` types as `string`.
export const ENCRYPTED_TABLES = Object.keys(ENCRYPTED_COLUMNS) as EncryptedTable[];

/** One batch reads at most this many rows, and rewrites at most that many. */
const MAX_SCANNED = 2000;
const MAX_FOUND = 200;

/** The ids of the next encrypted rows, and the last id that was read: null at the table's end. */
export async function findEncrypted(
  { db }: Transaction,
  table: EncryptedTable,
  after: string,
): Promise<{ ids: string[]; until: string | null }> {
  const following = db.selectFrom(table).select("id").where("id", ">", after).orderBy("id");
  const last = await following
    .limit(1)
    .offset(MAX_SCANNED - 1)
    .executeTakeFirst();
  const rows = await (last ? following.where("id", "<=", last.id) : following)
    .where(sql.ref(ENCRYPTED_COLUMNS[table]), "like", `${ENCRYPTED_PREFIX}%`)
    .limit(MAX_FOUND)
    .execute();

  const until = (rows[MAX_FOUND - 1] ?? last)?.id ?? null;
  return { ids: rows.map(({ id }) => id), until };
}

/** Reads stored secrets, and locks their rows so that `rewriteSecrets` overwrites no edit. */
export function lockSecrets({ db, dialect }: Transaction, table: EncryptedTable, ids: string[]) {
  const column = ENCRYPTED_COLUMNS[table];
  // An update that changes nothing takes the locks on both engines.
  return db
    .updateTable(table)
    .set({ [column]: sql.ref(column) })
    .where(dialect.inList("id", ids))
    .where(sql.ref(column), "is not", null)
    .returning(["id", sql.ref<string>(column).as("secrets")])
    .execute();
}

export function rewriteSecrets(
  { dialect, cipher }: Transaction,
  table: EncryptedTable,
  rows: { id: string; secrets: string }[],
): Promise<void> {
  const encrypted = rows.map(({ id, secrets }) => ({
    id,
    [ENCRYPTED_COLUMNS[table]]: cipher.encrypt(cipher.decrypt(secrets)),
  }));
  return dialect.update(table, "id", encrypted);
}
