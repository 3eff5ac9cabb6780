import { useSyncExternalStore } from "react";
import { PORTAL_TOKEN_PREFIX } from "../../src/model/portal-token.ts";
import { startAtOverview } from "./navigation.ts";

/** Kept after a tenant signs out, so that a reload does not show the operator's sign-in page. */
export const SIGNED_OUT_OF_PORTAL = PORTAL_TOKEN_PREFIX;

/** Storage belongs to the origin, which gateways under different path prefixes share. */
const STORAGE_KEY = `reknock-token ${location.pathname}`;

const listeners = new Set<() => void>();
let token = withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? null;

/** Signs in with the token of a `#token=…` link, and removes it from the URL and the history. */
export function watchForToken(): void {
  function readFromUrl(): void {
    const given = /^#token=([^&]+)/.exec(location.hash)?.[0];
    if (!given) return;

    startAtOverview();
    setToken(new URLSearchParams(given.slice(1).replaceAll("+", "%2B")).get("token"));
  }
  readFromUrl();
  addEventListener("hashchange", readFromUrl);
}

export function setToken(next: string | null): void {
  token = next;
  withStorage((storage) =>
    next === null ? storage.removeItem(STORAGE_KEY) : storage.setItem(STORAGE_KEY, next),
  );
  for (const listener of listeners) listener();
}

/** Known from the token alone, so also before the gateway has answered and after it has refused. */
export function isInPortal(): boolean {
  return token?.startsWith(PORTAL_TOKEN_PREFIX) ?? false;
}

export function useToken(): string | null {
  return useSyncExternalStore(subscribe, () => token);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A browser may deny storage to a frame. The token then lasts until the page is reloaded. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
