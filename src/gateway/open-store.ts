import { scryptSync } from "node:crypto";
import { isTemporary } from "../model/errors.ts";
import { type Logger, SILENT } from "../model/logger.ts";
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
export async function unlockSecrets(store: Store, configuration: Configuration): Promise<void> {
  const { encryptionKey, logger = SILENT } = configuration;
  try {
    if (!encryptionKey) await store.checkEncryptionKey();
    else if (await store.sealSecrets()) await sealHistory(store, logger);
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function sealHistory(store: Store, logger: Logger): Promise<void> {
  await inBatches(store.findPlainHeaders, store.sealHeaders);
  try {
    await store.rewrite();
    await store.noteAllSealed();
  } catch (error) {
    // It needs room for a second copy, and delivering matters more.
    if (!isTemporary(error)) throw error;
    const message = "Old secrets may be legible in the file until a later start can rewrite it";
    logger.warn({ cause: error.message }, message);
  }
}
