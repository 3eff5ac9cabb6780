import { managesKeys, readKeyInUse } from "../../db/key-guard.ts";
import { readMetadata, takeNamedLock, writeMetadata } from "../../db/metadata.ts";
import type { Transaction } from "../../db/transaction.ts";
import { ReknockError } from "../../model/errors.ts";
import type { Status } from "../../model/status.ts";
import {
  ENCRYPTED_TABLES,
  type EncryptedTable,
  findEncrypted,
  lockSecrets,
  rewriteSecrets,
} from "./encrypted-columns.ts";
import { listRunningProcesses } from "./running-processes.ts";

// A process that has only the old key must be able to read whatever the others write. So all go on
// encrypting with the old key until every running process has the new one. Then one of them switches
// the database's key, and any of them re-encrypts the stored secrets, from a stored position.

/** Stored from the switch until the last secret has moved. */
interface Position {
  oldKeyId: string | null;
  table: EncryptedTable;
  after: string;
}

type RotationPlan =
  | { state: "waiting"; waitingFor: string[] }
  | { state: "moving"; step: RotationStep }
  | { state: "done" };

interface RotationStep {
  from: Position;
  ids: string[];
  to: Position | null;
}

/** What a process that has both keys should do next. */
export async function planKeyRotation(tx: Transaction): Promise<RotationPlan> {
  if ((await readKeyInUse(tx)) === "previous") {
    return { state: "waiting", waitingFor: await findWithout(tx, tx.cipher.idOf("current")) };
  }
  const from = await readPosition(tx);
  if (!from) return { state: "done" };

  const { ids, until } = await findEncrypted(tx, from.table, from.after);
  const to = until === null ? startOfNextTable(from) : { ...from, after: until };
  return { state: "moving", step: { from, ids, to } };
}

/** Makes this process's current key the database's, unless a running process lacks that key. */
export const switchEncryptionKey = managesKeys(async (tx: Transaction): Promise<void> => {
  const { cipher, dialect } = tx;
  await takeNamedLock(tx, "encryption");
  if ((await readKeyInUse(tx)) === "current") return;
  if ((await findWithout(tx, cipher.idOf("current"))).length > 0) return;

  await dialect.lockEncryptionKey("exclusive");
  await writeMetadata(tx, "encryption", cipher.encrypt("encryption"));
  await takeNamedLock(tx, "key-rotation");
  await writePosition(tx, { oldKeyId: cipher.idOf("previous"), table: "destinations", after: "" });
});

/** Does nothing if another process has done the step. Returns the rows that neither key can read. */
export async function runKeyRotationStep(
  tx: Transaction,
  { from, ids, to }: RotationStep,
): Promise<string[]> {
  await takeNamedLock(tx, "key-rotation");
  if ((await readMetadata(tx, "key-rotation")) !== JSON.stringify(from)) return [];

  const locked = await lockSecrets(tx, from.table, ids);
  const rows = locked.map((row) => ({ ...row, key: tx.cipher.keyOf(row.secrets) }));
  const old = rows.filter(({ key }) => key === "previous");
  await rewriteSecrets(tx, from.table, old);
  await writePosition(tx, to);
  return rows.filter(({ key }) => key === null).map(({ id }) => id);
}

/** Throws if some secrets still have an old key that this process lacks. */
export async function assertHasOldKey(tx: Transaction): Promise<void> {
  const position = await readPosition(tx);
  const keyIds = [tx.cipher.idOf("current"), tx.cipher.idOf("previous")];
  if (!position || keyIds.includes(position.oldKeyId)) return;

  throw new ReknockError(
    "invalid_configuration",
    "A change of the encryption key has not finished, so some secrets still need the old key. " +
      "Start with the REKNOCK_ENCRYPTION_KEY and REKNOCK_PREVIOUS_ENCRYPTION_KEY that began it, " +
      "and keep both until `reknock status` says that the previous key may go.",
  );
}

/** The same for whichever process is asked, even one that has only the old key. */
export async function readKeyRotation(tx: Transaction): Promise<Status["keyRotation"]> {
  if (tx.principal.tenant !== null || tx.cipher.idOf("current") === null) return null;

  const keyId = tx.cipher.idOf(await readKeyInUse(tx));
  const running = await listRunningProcesses(tx);
  const leaving = running.find(({ previousKeyId }) => previousKeyId === keyId);
  if (leaving) return { state: "waiting", waitingFor: await findWithout(tx, leaving.keyId) };
  if (await readPosition(tx)) return { state: "moving", waitingFor: [] };

  const hasPrevious = running.some(({ previousKeyId }) => previousKeyId !== null);
  return hasPrevious ? { state: "done", waitingFor: [] } : null;
}

/** The running processes whose current key is not this one. */
async function findWithout(tx: Transaction, keyId: string | null): Promise<string[]> {
  const running = await listRunningProcesses(tx);
  return running.filter((process) => process.keyId !== keyId).map(({ label }) => label);
}

function startOfNextTable(position: Position): Position | null {
  const table = ENCRYPTED_TABLES[ENCRYPTED_TABLES.indexOf(position.table) + 1];
  return table ? { ...position, table, after: "" } : null;
}

async function readPosition(tx: Transaction): Promise<Position | null> {
  return JSON.parse((await readMetadata(tx, "key-rotation")) || "null");
}

function writePosition(tx: Transaction, position: Position | null): Promise<void> {
  return writeMetadata(tx, "key-rotation", JSON.stringify(position));
}
