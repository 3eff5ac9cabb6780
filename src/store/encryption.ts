import { sql } from "kysely";
import { lockMark, readMark, writeMark } from "./marks.ts";
import type { Session } from "./session.ts";
import { SEALED_PREFIX } from "./vault.ts";

const MARK = "encryption";
const BATCH = 100;

/** Throws unless this process can read the database's secrets. */
export async function checkEncryptionKey(session: Session): Promise<void> {
  const proof = await readMark(session, MARK);
  if (proof) session.vault.open(proof);
}

/** Encrypts the secrets that were stored without a key. Says whether plain text may be left. */
export async function sealSecrets(session: Session): Promise<boolean> {
  const { db, dialect, vault } = session;
  await lockMark(session, MARK);
  await checkEncryptionKey(session);
  await writeMark(session, MARK, vault.seal(MARK));

  const destinations = await db
    .selectFrom("destinations")
    .select(["id", "target"])
    .where("target", "not like", `${SEALED_PREFIX}%`)
    .execute();
  const sources = await db
    .selectFrom("sources")
    .select(["id", "keyring"])
    .where("keyring", "not like", `${SEALED_PREFIX}%`)
    .$narrowType<{ keyring: string }>()
    .execute();

  const seal = (text: string) => vault.seal(vault.open(text));
  const targets = destinations.map(({ id, target }) => ({ id, target: seal(target) }));
  const keyrings = sources.map(({ id, keyring }) => ({ id, keyring: seal(keyring) }));
  await dialect.update("destinations", "id", targets);
  await dialect.update("sources", "id", keyrings);
  return targets.length + keyrings.length > 0 || (await readMark(session, "sealed")) === undefined;
}

/** The next inbound events whose headers, which may carry a provider's token, are in plain. */
export async function findPlainHeaders({ db }: Session, after: string): Promise<string[]> {
  const rows = await db
    .selectFrom("events")
    .select("id")
    .where("id", ">", after)
    .where("source", "<>", sql.lit("api"))
    .where("headers", "not like", `${SEALED_PREFIX}%`)
    .orderBy("id")
    .limit(BATCH)
    .execute();
  return rows.map(({ id }) => id);
}

export async function sealHeaders({ db, dialect, vault }: Session, ids: string[]): Promise<void> {
  const rows = await db
    .selectFrom("events")
    .select(["id", "headers"])
    .where(dialect.among("id", ids))
    .$narrowType<{ headers: string }>()
    .execute();
  const sealed = rows.map(({ id, headers }) => ({ id, headers: vault.seal(vault.open(headers)) }));
  await dialect.update("events", "id", sealed);
}

/** Until this is noted, each start takes the work up again. */
export function noteAllSealed(session: Session): Promise<void> {
  return lockMark(session, "sealed");
}
