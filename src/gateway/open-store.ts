import { scryptSync } from "node:crypto";
import { isTemporary } from "../model/errors.ts";
import { type Logger, SILENT } from "../model/logger.ts";
import { SECRET_TABLES } from "../operations/access/encryption.ts";
import { openStore, type Store } from "../operations/store.ts";
import { forEachBatch } from "./for-each-batch.ts";
import type { Configuration } from "./options.ts";

export interface StoreDependencies {
  clock?: () => number;
  randomSeed?: number;
  mustExist?: boolean;
}

export function openConfiguredStore(
  {
    database,
    destinationDefaults,
    tenantDefaults,
    minFreeDisk,
    encryptionKey,
    previousEncryptionKey,
    logger = SILENT,
  }: Configuration,
  { clock, randomSeed, mustExist }: StoreDependencies,
): Promise<Store> {
  return openStore({
    database,
    defaults: destinationDefaults,
    tenantDefaults,
    minFreeDiskBytes: minFreeDisk,
    encryptionKeys: {
      current: deriveKey(encryptionKey),
      previous: deriveKey(previousEncryptionKey),
    },
    mustExist,
    clock,
    randomSeed,
    logger,
  });
}

/** The key goes through scrypt, because it may be a passphrase. */
function deriveKey(text: string | undefined): Uint8Array | undefined {
  return text ? scryptSync(text, "reknock", 32) : undefined;
}

/** Throws if the key cannot decrypt the stored secrets, and encrypts any that are in plain text. */
export async function prepareEncryption(store: Store, configuration: Configuration): Promise<void> {
  const { encryptionKey, logger = SILENT } = configuration;
  if (!encryptionKey) await store.checkEncryptionKey();
  else if (await store.beginEncryption()) await encryptOldRows(store, logger);
}

async function encryptOldRows(store: Store, logger: Logger): Promise<void> {
  for (const table of SECRET_TABLES) {
    await forEachBatch(
      (after) => store.findPlainSecrets(table, after),
      (ids) => store.encryptSecrets(table, ids),
    );
  }
  await forEachBatch(store.findPlainHeaders, (ids) => store.encryptSecrets("events", ids));
  try {
    await store.rewrite();
    await store.markEncryptionComplete();
  } catch (error) {
    // The rewrite needs disk space for a second copy. Without that, start anyway and deliver.
    if (!isTemporary(error)) throw error;
    const message = "Old secrets may be legible in the file until a later start can rewrite it";
    logger.warn({ cause: error.message }, message);
  }
}
