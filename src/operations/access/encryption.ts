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

/**
 * Encrypts secrets that were stored without a key. Returns whether plain text may remain elsewhere.
 */
export async function encryptSecrets(tx: Transaction): Promise<boolean> {
  const { db, dialect, cipher } = tx;
  await takeNamedLock(tx, KEY_CHECK);
  await checkEncryptionKey(tx);
  await writeMetadata(tx, KEY_CHECK, cipher.encrypt(KEY_CHECK));

  const destinations = await db
    .selectFrom("destinations")
    .select(["id", "target"])
    .where("target", "not like", `${ENCRYPTED_PREFIX}%`)
    .execute();
  const sources = await db
    .selectFrom("inboundSources")
    .select(["id", "keyring"])
    .where("keyring", "not like", `${ENCRYPTED_PREFIX}%`)
    .$narrowType<{ keyring: string }>()
    .execute();

  const encrypt = (text: string) => cipher.encrypt(cipher.decrypt(text));
  const targets = destinations.map(({ id, target }) => ({ id, target: encrypt(target) }));
  const keyrings = sources.map(({ id, keyring }) => ({ id, keyring: encrypt(keyring) }));
  await dialect.update("destinations", "id", targets);
  await dialect.update("inboundSources", "id", keyrings);
  return targets.length + keyrings.length > 0 || (await readMetadata(tx, "sealed")) === undefined;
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
