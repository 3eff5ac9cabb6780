import { sql } from "kysely";
import { managesKeys } from "../../db/key-guard.ts";
import { readMetadata, takeNamedLock, writeMetadata } from "../../db/metadata.ts";
import { ENCRYPTED_PREFIX } from "../../db/secret-cipher.ts";
import type { Transaction } from "../../db/transaction.ts";
import {
  ENCRYPTED_COLUMNS,
  ENCRYPTED_TABLES,
  type EncryptedTable,
  lockSecrets,
  rewriteSecrets,
} from "./encrypted-columns.ts";
import { assertHasOldKey } from "./key-rotation.ts";

const KEY_CHECK = "encryption";
const BATCH = 100;

/** Throws unless this process can read the database's secrets. */
export async function checkEncryptionKey(tx: Transaction): Promise<void> {
  const proof = await readMetadata(tx, KEY_CHECK);
  if (proof) tx.cipher.decrypt(proof);
}

/** The other tables are large, and most of their rows hold no secret. */
export const SECRET_TABLES = ENCRYPTED_TABLES.filter(
  (table) => table !== "events" && table !== "idempotencyKeys",
);

/** Ties the database to this process's key. Returns whether it may hold secrets in plain text. */
export const beginEncryption = managesKeys(async (tx: Transaction): Promise<boolean> => {
  await takeNamedLock(tx, KEY_CHECK);
  await checkEncryptionKey(tx);
  await assertHasOldKey(tx);
  if (!(await readMetadata(tx, KEY_CHECK))) {
    await writeMetadata(tx, KEY_CHECK, tx.cipher.encrypt(KEY_CHECK));
  }

  // A process that was already running without the key may have stored more since. An entry of the
  // audit log is no sign of that: `reknock keys` has no key, and its entries hold no secret.
  for (const table of SECRET_TABLES.filter((name) => name !== "auditEntries")) {
    if ((await findPlainSecrets(tx, table, "")).length === 0) continue;
    await tx.db.deleteFrom("metadata").where("name", "=", "sealed").execute();
    break;
  }
  return (await readMetadata(tx, "sealed")) === undefined;
});

/** The next batch of a table's rows whose secrets are not encrypted. */
export async function findPlainSecrets(
  { db }: Transaction,
  table: EncryptedTable,
  after: string,
): Promise<string[]> {
  const rows = await db
    .selectFrom(table)
    .select("id")
    .where("id", ">", after)
    .where(sql.ref(ENCRYPTED_COLUMNS[table]), "not like", `${ENCRYPTED_PREFIX}%`)
    .orderBy("id")
    .limit(BATCH)
    .execute();
  return rows.map(({ id }) => id);
}

export async function encryptSecrets(
  tx: Transaction,
  table: EncryptedTable,
  ids: string[],
): Promise<void> {
  await rewriteSecrets(tx, table, await lockSecrets(tx, table, ids));
}

/** The next batch of inbound events whose headers are not encrypted. Headers may hold a token. */
export async function findPlainHeaders({ db }: Transaction, after: string): Promise<string[]> {
  const rows = await db
    .selectFrom("events")
    .select("id")
    .where("id", ">", after)
    .where("source", "<>", sql.lit("api"))
    .where("headers", "not like", `${ENCRYPTED_PREFIX}%`)
    .orderBy("id")
    .limit(BATCH)
    .execute();
  return rows.map(({ id }) => id);
}

/** Until this is recorded, every start resumes the encryption of old rows. */
export function markEncryptionComplete(tx: Transaction): Promise<void> {
  return takeNamedLock(tx, "sealed");
}
