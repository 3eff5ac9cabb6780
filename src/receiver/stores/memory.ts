import { configureStore, type Store, type StoreOptions } from "./store.ts";

/** For development: it has no transaction, and forgets everything when the process ends. */
export function memoryStore(options: StoreOptions = {}): Store<undefined> {
  const { retentionMs } = configureStore(options);
  const expiries = new Map<string, number>();
  const inProgress = new Set<string>();

  /** A map keeps the order of insertion, which here is the order of expiry. */
  function forgetExpired(): void {
    for (const [id, expiresAt] of expiries) {
      if (expiresAt > Date.now()) return;
      expiries.delete(id);
    }
  }

  return {
    async once(id, work) {
      forgetExpired();
      if (expiries.has(id)) return "duplicate";
      if (inProgress.has(id)) return "in-progress";

      inProgress.add(id);
      try {
        await work(undefined);
        expiries.set(id, Date.now() + retentionMs);
        return "handled";
      } finally {
        inProgress.delete(id);
      }
    },
  };
}
