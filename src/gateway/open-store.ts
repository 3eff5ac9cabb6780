import { scryptSync } from "node:crypto";
import { openStore, type Store } from "../store/store.ts";
import { inBatches } from "./batches.ts";
import type { Configuration } from "./options.ts";

export interface StoreSurroundings {
  clock?: () => number;
  mustExist?: boolean;
}

export function openConfiguredStore(
  { database, destinationDefaults, minFreeDisk, encryptionKey }: Configuration,
  { clock, mustExist }: StoreSurroundings,
): Promise<Store> {
  return openStore({
    database,
    defaults: destinationDefaults,
    minFreeDiskBytes: minFreeDisk,
    // Stretched, in case it is a passphrase.
    encryptionKey: encryptionKey ? scryptSync(encryptionKey, "reknock", 32) : undefined,
    mustExist,
    clock,
  });
}

/** Stops the start if the secrets cannot be read, and encrypts those that were stored in plain. */
export async function unlockSecrets(store: Store, { encryptionKey }: Configuration): Promise<void> {
  try {
    if (!encryptionKey) await store.checkEncryptionKey();
    else if (await store.sealSecrets()) await sealHistory(store);
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function sealHistory(store: Store): Promise<void> {
  await inBatches(store.findPlainHeaders, store.sealHeaders);
  // Free pages and the log may still hold the plain text.
  await store.shrink(0);
  await store.noteAllSealed();
}
