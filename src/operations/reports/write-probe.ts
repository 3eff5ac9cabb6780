import { randomBytes, randomUUID } from "node:crypto";
import { readKeyInUse } from "../../db/key-guard.ts";
import type { Transaction } from "../../db/transaction.ts";

export interface WriteProbe {
  bytes: number;
  /** Also fail when the disk is too full for new events. */
  needsRoom: boolean;
}

/** Writes a row and deletes it, to learn whether the database can be written. */
export async function probeWrite(tx: Transaction, { bytes, needsRoom }: WriteProbe): Promise<void> {
  if (needsRoom) tx.dialect.assertRoom();
  // A process that has missed a change of the key can neither read nor store secrets.
  if (tx.cipher.idOf("current") !== null) await readKeyInUse(tx);

  // The name is unique, so that processes never wait for each other. The value does not compress.
  const name = `probe-${randomUUID()}`;
  const value = randomBytes(bytes).toString("base64").slice(0, bytes);
  await tx.db.insertInto("metadata").values({ name, value }).execute();
  await tx.db.deleteFrom("metadata").where("name", "=", name).execute();
}
