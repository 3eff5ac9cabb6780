import { useSyncExternalStore } from "react";

const STORED_AS = "reknock-token";

const listeners = new Set<() => void>();
let token = withStorage((storage) => storage.getItem(STORED_AS)) ?? null;

/** Signs in with the token of a `#token=…` link, and takes it out of the address and the history. */
export function watchForToken(): void {
  function take(): void {
    const given = /^#token=([^&]+)/.exec(location.hash)?.[0];
    if (!given) return;

    history.replaceState(null, "", "#/");
    setToken(new URLSearchParams(given.slice(1).replaceAll("+", "%2B")).get("token"));
  }
  take();
  addEventListener("hashchange", take);
}

export function setToken(next: string | null): void {
  token = next;
  withStorage((storage) =>
    next === null ? storage.removeItem(STORED_AS) : storage.setItem(STORED_AS, next),
  );
  for (const listener of listeners) listener();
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
