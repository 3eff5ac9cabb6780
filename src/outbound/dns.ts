import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { LRUCache } from "lru-cache";
import { type AllowedNetworks, forbiddenAddress, isPermitted } from "./address-guard.ts";
import { assertFreeDescriptor } from "./shortages.ts";

export type Resolve = (hostname: string) => Promise<LookupAddress[]>;

const MAX_CACHED_NAMES = 10_000;

/** How long a lookup may take before the name's last answer is used instead. */
const STALE_ANSWER_TIMEOUT_MS = 250;

/** Checks for a free descriptor, because without one the system may say that no such name exists. */
export async function systemResolve(hostname: string): Promise<LookupAddress[]> {
  assertFreeDescriptor();
  try {
    return await lookup(hostname, { all: true });
  } catch (error) {
    assertFreeDescriptor();
    throw error;
  }
}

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
 * The addresses of a host that may be reached. Sockets connect to exactly those, so DNS rebinding
 * cannot get past the check.
 */
export async function permittedAddresses(
  host: string,
  allowed: AllowedNetworks,
  resolve: Resolve,
): Promise<string[]> {
  const addresses = await addressesOf(host, resolve);
  const kept = addresses.filter((address) => isPermitted(address, allowed));
  if (kept.length === 0) throw forbiddenAddress(host, addresses, allowed);
  return kept;
}

export async function addressesOf(host: string, resolve: Resolve): Promise<string[]> {
  return isIP(host) ? [host] : (await resolve(host)).map(({ address }) => address);
}

function staleIfSlow<Value>(fresh: Promise<Value>, stale: Value | undefined): Promise<Value> {
  if (stale === undefined) return fresh;

  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, STALE_ANSWER_TIMEOUT_MS, stale);
    fresh.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
