import type { Transaction } from "../../db/transaction.ts";

export const HEARTBEAT_MS = 20_000;

/** A process that was killed counts as running for this long. */
export const RUNNING_FOR_MS = 3 * HEARTBEAT_MS;

export function listRunningProcesses({ db, now }: Transaction) {
  return db
    .selectFrom("processes")
    .select(["label", "defaults", "keyId", "previousKeyId"])
    .where("seenAt", ">=", now - RUNNING_FOR_MS)
    .orderBy("label")
    .execute();
}
