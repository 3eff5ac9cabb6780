import { LRUCache } from "lru-cache";
import type { Actor } from "../model/audit.ts";
import type { Caller } from "../model/principal.ts";
import type { Store } from "../operations/store.ts";
import { CACHE_TTL_MS, hashOf, newKey, storedPartsOf } from "./keys.ts";

export interface Identity extends Caller {
  actor: Actor;
}

const MAX_CACHED_KEYS = 10_000;

const PROCESS_KEY: Identity = {
  scope: "admin",
  tenant: null,
  expiresAt: null,
  actor: { kind: "key", id: "process", name: "REKNOCK_API_KEY or --dev" },
};

/** Tells whose a key or a portal token is. They are compared by hash, so timing tells nothing. */
export class Authenticator {
  readonly #store: Store;
  readonly #processKeys = new Set<string>();
  /** Promises, so that concurrent requests share a lookup and the TTL runs from its start. */
  readonly #keysByHash = new LRUCache<string, Promise<Identity | null>>({
    max: MAX_CACHED_KEYS,
    ttl: CACHE_TTL_MS,
    memoMethod: (hash) => this.#lookUp(hash),
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Creates an admin key if this database has never had one, and otherwise returns null. */
  async createFirstKey(): Promise<string | null> {
    const key = newKey();
    const first = {
      ...storedPartsOf(key),
      name: "first start",
      scope: "admin",
      tenant: null,
    } as const;
    return (await this.#store.createFirstKey(first)) ? key : null;
  }

  /** Accepts `key` as an admin key in this process only. */
  addProcessKey(key: string = newKey()): string {
    this.#processKeys.add(hashOf(key));
    return key;
  }

  async identifyKey(key: string): Promise<Identity | null> {
    const hash = hashOf(key);
    return this.#processKeys.has(hash) ? PROCESS_KEY : this.#keysByHash.memo(hash);
  }

  /** Never cached, so that a revoked token stops working at once. */
  async identifyToken(token: string): Promise<Identity | null> {
    const link = await this.#store.findPortalLink(hashOf(token));
    if (!link) return null;

    const { id, tenant, expiresAt } = link;
    return { scope: "portal", tenant, expiresAt, actor: { kind: "portal", id, name: null } };
  }

  async #lookUp(hash: string): Promise<Identity | null> {
    const key = await this.#store.findUsableKey(hash);
    if (!key) return null;

    const { id, name, scope, tenant, expiresAt, isUseDue } = key;
    // The request neither waits for this write nor fails with it. The next lookup tries again.
    if (isUseDue) void this.#store.noteKeyUse(id).catch(() => {});
    return { scope, tenant, expiresAt, actor: { kind: "key", id, name } };
  }
}
