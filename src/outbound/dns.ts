import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import { LRUCache } from "lru-cache";
import { type AllowedNetworks, forbiddenAddress, isPermitted } from "./address-guard.ts";

export type Resolve = (hostname: string) => Promise<LookupAddress[]>;

const MAX_CACHED_NAMES = 10_000;

/** How long a lookup may take before the name's last answer is used instead. */
const STALE_ANSWER_TIMEOUT_MS = 250;

export const systemResolve: Resolve = (hostname) => lookup(hostname, { all: true });

/**
 * Wraps the system resolver, which blocks one of a few shared threads for each lookup. Concurrent
 * lookups of a name share one thread, and a slow lookup falls back to the name's previous answer.
 */
export function cachingResolver(resolve: Resolve): Resolve {
  const pending = new Map<string, Promise<LookupAddress[]>>();
  const lastAnswers = new LRUCache<string, LookupAddress[]>({ max: MAX_CACHED_NAMES });

  async function refresh(hostname: string): Promise<LookupAddress[]> {
    const addresses = await resolve(hostname);
    lastAnswers.set(hostname, addresses);
    return addresses;
  }

  return (hostname) => {
    let answer = pending.get(hostname);
    if (!answer) {
      const fresh = refresh(hostname).finally(() => pending.delete(hostname));
      answer = staleIfSlow(fresh, lastAnswers.get(hostname));
      pending.set(hostname, answer);
    }
    return answer;
  };
}

/**
 * A lookup that returns only permitted addresses. The socket connects to exactly those, so DNS
 * rebinding cannot get past the check.
 */
export function guardedLookup(resolve: Resolve, allowed: AllowedNetworks): LookupFunction {
  async function permitted(hostname: string): Promise<LookupAddress[]> {
    const addresses = await resolve(hostname);
    const kept = addresses.filter(({ address }) => isPermitted(address, allowed));
    if (kept.length > 0) return kept;

    const refused = addresses.map(({ address }) => address);
    throw forbiddenAddress(hostname, refused, allowed);
  }

  // Always a list, which is what a socket with `autoSelectFamily` asks for.
  return (hostname, _options, callback) => {
    permitted(hostname).then(
      (addresses) => callback(null, addresses),
      (error) => callback(error, []),
    );
  };
}

function staleIfSlow<Value>(fresh: Promise<Value>, stale: Value | undefined): Promise<Value> {
  if (stale === undefined) return fresh;

  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, STALE_ANSWER_TIMEOUT_MS, stale);
    fresh.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
