import { hash as digest, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { z } from "zod";
import { ReknockError } from "../model/errors.ts";
import type { ApiKey, keyInput, Scope } from "../model/key.ts";
import { parseId } from "../model/validation.ts";
import type { NewKey } from "../operations/access/keys.ts";
import type { Store } from "../operations/store.ts";

/** How long a process caches a key's scope. */
const CACHE_TTL_MS = 1000;
const MAX_CACHED_KEYS = 10_000;

export class Keys {
  readonly #store: Store;
  readonly #processKeys = new Set<string>();
  /** Promises, so that concurrent requests share a lookup and the TTL runs from its start. */
  readonly #scopesByHash = new LRUCache<string, Promise<Scope | null>>({
    max: MAX_CACHED_KEYS,
    ttl: CACHE_TTL_MS,
    memoMethod: (hash) => this.#store.findKeyScope(hash),
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** The key itself is returned this once. Only its hash is stored. */
  async create({ name, scope }: z.output<typeof keyInput>): Promise<ApiKey & { key: string }> {
    const key = newKey();
    return { ...(await this.#store.createKey(toStored(key, name ?? null, scope))), key };
  }

  /** Creates an admin key if this database has never had a key, and otherwise returns null. */
  async createFirst(): Promise<string | null> {
    const key = newKey();
    return (await this.#store.createFirstKey(toStored(key, "first start", "admin"))) ? key : null;
  }

  /** Accepts `key` as an admin key in this process only. */
  addProcessKey(key: string = newKey()): string {
    this.#processKeys.add(hashOf(key));
    return key;
  }

  list(): Promise<ApiKey[]> {
    return this.#store.listKeys();
  }

  /** Resolves only after the key has expired from the cache of every running gateway. */
  async revoke(idOrKey: string): Promise<ApiKey> {
    // The key itself is accepted too, because whoever finds a leaked key may not know its id.
    const revoked = await this.#store.revokeKey(parseId(idOrKey), hashOf(idOrKey));
    if (!revoked) {
      const message = "There is no such key. `reknock keys list` shows the ids.";
      throw new ReknockError("not_found", message);
    }
    await sleep(CACHE_TTL_MS);
    return revoked;
  }

  /** Keys are compared by their hashes, so timing tells nothing about them. */
  async scopeOf(key: string): Promise<Scope | null> {
    const hash = hashOf(key);
    return this.#processKeys.has(hash) ? "admin" : this.#scopesByHash.memo(hash);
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
