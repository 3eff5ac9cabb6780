import { ReknockError } from "../model/errors.ts";
import type { EncryptionKeys, KeyName } from "./secret-cipher.ts";
import type { Transaction } from "./transaction.ts";

// The database names one key for new secrets: the key of its `encryption` row. No transaction commits
// a secret under any other, so a rotation that has switched that row needs only one pass.

const KEY_PROOF = "select value from metadata where name = 'encryption'";

const MANAGING_KEYS = new WeakSet<object>();

/** Marks an operation that checks or changes the database's key itself, and so is not guarded. */
export function managesKeys<Operation extends object>(operation: Operation): Operation {
  MANAGING_KEYS.add(operation);
  return operation;
}

/** Makes the writes of a process that has a key use the key that the database names. */
export class KeyGuard {
  #mayNeedPrevious: boolean;

  constructor({ previous }: EncryptionKeys) {
    this.#mayNeedPrevious = previous !== undefined;
  }

  /** Outside a rotation, only a transaction that has encrypted something pays for a check. */
  async run<Value>(tx: Transaction, operation: object, work: () => Promise<Value>): Promise<Value> {
    if (MANAGING_KEYS.has(operation)) return work();

    if (this.#mayNeedPrevious) {
      tx.cipher.encryptsWith = await this.#holdKey(tx);
      return work();
    }
    const value = await work();
    if (tx.cipher.hasEncrypted && (await this.#holdKey(tx)) !== "current") throw keyHasChanged();
    return value;
  }

  /** The key cannot be switched until the commit. */
  async #holdKey(tx: Transaction): Promise<KeyName> {
    const [, name] = await Promise.all([tx.dialect.lockEncryptionKey("shared"), readKeyInUse(tx)]);
    this.#mayNeedPrevious = name === "previous";
    return name;
  }
}

/** Which of this process's keys the database names. Throws if it names another. */
export async function readKeyInUse({ dialect, cipher }: Transaction): Promise<KeyName> {
  const [proof] = await dialect.select<{ value: string }>(KEY_PROOF, []);
  const name = proof ? cipher.keyOf(proof.value) : "current";
  if (name === null) throw keyHasChanged();
  return name;
}

function keyHasChanged(): ReknockError {
  return new ReknockError(
    "store_unavailable",
    "The database's encryption key has changed since this process started. Restart it with the " +
      "REKNOCK_ENCRYPTION_KEY and REKNOCK_PREVIOUS_ENCRYPTION_KEY of the other processes.",
  );
}
