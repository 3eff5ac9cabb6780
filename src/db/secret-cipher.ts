import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { ReknockError } from "../model/errors.ts";

/** Marks an encrypted value. Plain values are JSON, which never starts like this. */
export const ENCRYPTED_PREFIX = "aes-256-gcm:";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Turns secret values into the text that is stored: JSON, encrypted if there is a key. */
export class SecretCipher {
  readonly #key: Uint8Array | undefined;

  constructor(key: Uint8Array | undefined) {
    this.#key = key;
  }

  encrypt(value: unknown): string {
    const json = JSON.stringify(value);
    if (!this.#key) return json;

    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#key, nonce);
    const parts = [nonce, cipher.update(json), cipher.final(), cipher.getAuthTag()];
    return ENCRYPTED_PREFIX + Buffer.concat(parts).toString("base64");
  }

  decrypt<Value>(text: string): Value {
    return JSON.parse(text.startsWith(ENCRYPTED_PREFIX) ? this.#decryptText(text) : text);
  }

  #decryptText(text: string): string {
    if (!this.#key) {
      throw new ReknockError(
        "invalid_configuration",
        "The secrets in this database are encrypted, and REKNOCK_ENCRYPTION_KEY is not set. " +
          "Set it to the key that they were encrypted with.",
      );
    }

    const bytes = Buffer.from(text.slice(ENCRYPTED_PREFIX.length), "base64");
    const decipher = createDecipheriv("aes-256-gcm", this.#key, bytes.subarray(0, NONCE_BYTES));
    try {
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      const plain = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
      return Buffer.concat([plain, decipher.final()]).toString();
    } catch {
      throw new ReknockError(
        "invalid_configuration",
        "REKNOCK_ENCRYPTION_KEY is not the key that this database's secrets were encrypted with. " +
          "Set it to that key.",
      );
    }
  }
}
