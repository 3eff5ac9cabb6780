import { sql } from "kysely";
import { readMetadata, takeNamedLock, writeMetadata } from "../../db/metadata.ts";
import { ENCRYPTED_PREFIX } from "../../db/secret-cipher.ts";
import type { Transaction } from "../../db/transaction.ts";

const KEY_CHECK = "encryption";
const BATCH = 100;

/** Throws unless this process can read the database's secrets. */
export async function checkEncryptionKey(tx: Transaction): Promise<void> {
  const proof = await readMetadata(tx, KEY_CHECK);
  if (proof) tx.cipher.decrypt(proof);
}

/** The tables that hold secrets, each with its column. */
const SECRET_COLUMNS = {
  destinations: "target",
  destinationChanges: "target",
  inboundSources: "keyring",
  auditEntries: "changes",
} as const;

export type SecretTable = keyof typeof SECRET_COLUMNS;

// `Object.keys` forgets which names the object has.
export const SECRET_TABLES = Object.keys(SECRET_COLUMNS) as SecretTable[];

/** Ties the database to this process's key. Returns whether it may hold secrets in plain text. */
export async function beginEncryption(tx: Transaction): Promise<boolean> {
  await takeNamedLock(tx, KEY_CHECK);
  await checkEncryptionKey(tx);
  await writeMetadata(tx, KEY_CHECK, tx.cipher.encrypt(KEY_CHECK));

  // A process that was already running without the key may have stored more since.
  for (const table of SECRET_TABLES) {
    if ((await findPlainSecrets(tx, table, "")).length === 0) continue;
    await tx.db.deleteFrom("metadata").where("name", "=", "sealed").execute();
    break;
  }
  return (await readMetadata(tx, "sealed")) === undefined;
}

/** The next batch of a table's rows whose secrets are not encrypted. */
export async function findPlainSecrets(
  { db }: Transaction,
  table: SecretTable,
  after: string,
): Promise<string[]> {
  const rows = await db
    .selectFrom(table)
    .select("id")
    .where("id", ">", after)
    .where(sql.ref(SECRET_COLUMNS[table]), "not like", `${ENCRYPTED_PREFIX}%`)
    .orderBy("id")
    .limit(BATCH)
    .execute();
  return rows.map(({ id }) => id);
}

export async function encryptSecrets(
  { db, dialect, cipher }: Transaction,
  table: SecretTable,
  ids: string[],
): Promise<void> {
  const column = SECRET_COLUMNS[table];
  // An update that changes nothing locks the rows, so that no edit is overwritten below.
  const rows = await db
    .updateTable(table)
    .set({ [column]: sql.ref(column) })
    .where(dialect.inList("id", ids))
    .where(sql.ref(column), "is not", null)
    .returning(["id", sql.ref<string>(column).as("secrets")])
    .execute();
  const encrypted = rows.map(({ id, secrets }) => ({
    id,
    [column]: cipher.encrypt(cipher.decrypt(secrets)),
  }));
  await dialect.update(table, "id", encrypted);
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

export async function encryptHeaders(
  { db, dialect, cipher }: Transaction,
  ids: string[],
): Promise<void> {
  const rows = await db
    .selectFrom("events")
    .select(["id", "headers"])
    .where(dialect.inList("id", ids))
    .$narrowType<{ headers: string }>()
    .execute();
  const encrypted = rows.map(({ id, headers }) => ({
    id,
    headers: cipher.encrypt(cipher.decrypt(headers)),
  }));
  await dialect.update("events", "id", encrypted);
}

/** Until this is recorded, every start resumes the encryption of old rows. */
export function markEncryptionComplete(tx: Transaction): Promise<void> {
  return takeNamedLock(tx, "sealed");
}
