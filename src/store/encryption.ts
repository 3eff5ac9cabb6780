import { lockMark, readMark, writeMark } from "./marks.ts";
import type { Session } from "./session.ts";
import { SEALED_PREFIX } from "./vault.ts";

const MARK = "encryption";

/** Throws unless this process can read the database's secrets. */
export async function checkEncryptionKey(session: Session): Promise<void> {
  const proof = await readMark(session, MARK);
  if (proof) session.vault.open(proof);
}

/** Encrypts the secrets that were stored without a key, and says whether there were any. */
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
  return targets.length + keyrings.length > 0;
}
