import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { ReknockError } from "../model/errors.ts";

/** Marks an encrypted value. Plain values are JSON, which never starts like this. */
export const ENCRYPTED_PREFIX = "aes-256-gcm:";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** A process's keys, of 32 bytes each. It has a `previous` one only beside a `current` one. */
export interface EncryptionKeys {
  current?: Uint8Array;
  previous?: Uint8Array;
}

export type KeyName = keyof EncryptionKeys;

/**
 * Turns secret values into the text that is stored: JSON, encrypted if there is a key. It decrypts
 * with either key. Each transaction has its own, which `key-guard.ts` watches.
 */
export class SecretCipher {
  readonly #keys: EncryptionKeys;
  encryptsWith: KeyName = "current";
  hasEncrypted = false;

  constructor(keys: EncryptionKeys) {
    this.#keys = keys;
  }

  encrypt(value: unknown): string {
    const json = JSON.stringify(value);
    const key = this.#keys[this.encryptsWith];
    if (!key) return json;

    this.hasEncrypted = true;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", key, nonce);
    const parts = [nonce, cipher.update(json), cipher.final(), cipher.getAuthTag()];
    return ENCRYPTED_PREFIX + Buffer.concat(parts).toString("base64");
  }

  decrypt<Value>(text: string): Value {
    if (!text.startsWith(ENCRYPTED_PREFIX)) return JSON.parse(text);

    const { current, previous } = this.#keys;
    const json = decryptText(text, current) ?? decryptText(text, previous);
    if (json === null) throw wrongKey(this.#keys);
    return JSON.parse(json);
  }

  /** Which key an encrypted text was made with, or null if neither. */
  keyOf(text: string): KeyName | null {
    if (decryptText(text, this.#keys.current) !== null) return "current";
    return decryptText(text, this.#keys.previous) === null ? null : "previous";
  }

  /** A name for the key that is the same in every process, or null if there is no such key. */
  idOf(name: KeyName): string | null {
    const key = this.#keys[name];
    return key ? createHmac("sha256", key).update("key id").digest("hex").slice(0, 16) : null;
  }
}

function decryptText(text: string, key: Uint8Array | undefined): string | null {
  if (!key) return null;

  const bytes = Buffer.from(text.slice(ENCRYPTED_PREFIX.length), "base64");
  try {
    const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const plain = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
    return Buffer.concat([plain, decipher.final()]).toString();
  } catch {
    return null;
  }
}

function wrongKey({ current, previous }: EncryptionKeys): ReknockError {
  if (!current) {
    return new ReknockError(
      "invalid_configuration",
      "The secrets in this database are encrypted, and REKNOCK_ENCRYPTION_KEY is not set. " +
        "Set it to the key that they were encrypted with.",
    );
  }

  const remedy = previous
    ? ", nor is REKNOCK_PREVIOUS_ENCRYPTION_KEY. Set one of them to that key."
    : ". Set it to that key. To change keys, give that one as REKNOCK_PREVIOUS_ENCRYPTION_KEY.";
  return new ReknockError(
    "invalid_configuration",
    `REKNOCK_ENCRYPTION_KEY is not the key that this database's secrets were encrypted with${remedy}`,
  );
}
