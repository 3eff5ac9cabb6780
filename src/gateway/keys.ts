import { hash as digest, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseDuration } from "../model/duration.ts";
import { ReknockError } from "../model/errors.ts";
import type { ApiKey, CreatedKey, KeyInput, KeyQuery } from "../model/key.ts";
import { keyInput, keyQuery } from "../model/key.ts";
import type { Page } from "../model/page.ts";
import { parse, parseId } from "../model/validation.ts";
import { assertUnconfined } from "../operations/access/confinement.ts";
import type { Store } from "../operations/store.ts";

/** How long a process caches a key or a source. */
export const CACHE_TTL_MS = 1000;

const OPERATOR_ONLY = "A tenant's key cannot manage keys. Use a key with no tenant.";

/** Only the operator may use these: a tenant's key could otherwise make one that is not confined. */
export class Keys {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The key itself is returned this once. Only its hash is stored. */
  async create(input: KeyInput): Promise<CreatedKey> {
    assertUnconfined(this.#store.principal, OPERATOR_ONLY);
    const { name = null, scope, tenant = null, expiresIn } = parse(keyInput, input);
    const key = newKey();
    const lifeMs = expiresIn ? parseDuration(expiresIn) : null;
    return {
      ...(await this.#store.createKey({ ...storedPartsOf(key), name, scope, tenant }, lifeMs)),
      key,
    };
  }

  /** Revoked and expired keys are listed too. */
  async list(query: KeyQuery = {}): Promise<Page<ApiKey>> {
    assertUnconfined(this.#store.principal, OPERATOR_ONLY);
    return this.#store.listKeys(parse(keyQuery, query));
  }

  /** Resolves only after the key has expired from the cache of every running gateway. */
  async revoke(idOrKey: string): Promise<ApiKey> {
    assertUnconfined(this.#store.principal, OPERATOR_ONLY);
    // The key itself is accepted too, because whoever finds a leaked key may not know its id.
    const revoked = await this.#store.revokeKey(parseId(idOrKey), hashOf(idOrKey));
    if (!revoked) {
      // What was given is not quoted, because it may be a key with a typing slip.
      const message = "There is no such key. `reknock keys list` shows the ids.";
      throw new ReknockError("not_found", message);
    }
    await sleep(CACHE_TTL_MS);
    return revoked;
  }
}

export function newKey(): string {
  return `rk_${randomBytes(24).toString("hex")}`;
}

export function hashOf(key: string): string {
  return digest("sha256", key);
}

export function storedPartsOf(key: string): { hash: string; hint: string } {
  return { hash: hashOf(key), hint: key.slice(-4) };
}
