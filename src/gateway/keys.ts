import { hash as digest, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { ReknockError } from "../model/errors.ts";
import type { ApiKey, keyInput, Scope } from "../model/key.ts";
import { parseId } from "../model/validation.ts";
import type { NewKey } from "../store/keys.ts";
import type { Store } from "../store/store.ts";

/** How long a process trusts a key without asking the store again. */
const TRUST_MS = 1000;

export class Keys {
  readonly #store: Store;
  readonly #unstored = new Set<string>();
  readonly #lookups = new Map<string, Promise<Scope | null>>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** The key itself is returned this once. Only its hash is stored. */
  async create({ name, scope }: z.output<typeof keyInput>): Promise<ApiKey & { key: string }> {
    const key = newKey();
    return { ...(await this.#store.createKey(toStored(key, name ?? null, scope))), key };
  }

  /** An admin key, if this database has never had a key. */
  async createFirst(): Promise<string | null> {
    const key = newKey();
    return (await this.#store.createFirstKey(toStored(key, "first start", "admin"))) ? key : null;
  }

  /** Accepts `key` as an admin key in this process only. */
  admit(key: string = newKey()): string {
    this.#unstored.add(hashOf(key));
    return key;
  }

  list(): Promise<ApiKey[]> {
    return this.#store.listKeys();
  }

  /** Resolves only when no running gateway can still be trusting the key. */
  async revoke(idOrKey: string): Promise<ApiKey> {
    // Whoever holds a leaked key may not know its id.
    const revoked = await this.#store.revokeKey(parseId(idOrKey), hashOf(idOrKey));
    if (!revoked) {
      const message = "There is no such key. `reknock keys list` shows the ids.";
      throw new ReknockError("not_found", message);
    }
    await sleep(TRUST_MS);
    return revoked;
  }

  /** Keys are compared by their hashes, so timing tells nothing about them. */
  async scopeOf(key: string): Promise<Scope | null> {
    const hash = hashOf(key);
    return this.#unstored.has(hash) ? "admin" : (this.#lookups.get(hash) ?? this.#lookUp(hash));
  }

  #lookUp(hash: string): Promise<Scope | null> {
    const lookup = this.#store.findKeyScope(hash);
    this.#lookups.set(hash, lookup);
    setTimeout(() => this.#lookups.delete(hash), TRUST_MS).unref();
    return lookup;
  }
}

function newKey(): string {
  return `rk_${randomBytes(24).toString("hex")}`;
}

export function hashOf(key: string): string {
  return digest("sha256", key);
}

function toStored(key: string, name: string | null, scope: Scope): NewKey {
  return { hash: hashOf(key), hint: key.slice(-4), name, scope };
}
