import type { ChoreStep } from "../../delivery/chore.ts";
import type { Store } from "../../store/store.ts";

const POLL_MS = 1000;

/** Advances whichever bulk replay is due. Every worker does, so none has to lead. */
export function replaying(store: Store, pollMs = POLL_MS): ChoreStep {
  return async () => {
    const next = await store.nextReplay();
    if (!next || next.dueInMs > 0) return Math.min(next?.dueInMs ?? pollMs, pollMs);

    const startedAt = performance.now();
    await store.takeStep(await store.planStep(next.id));
    // However fast the replay is asked to go, live traffic gets half of the store's time.
    return performance.now() - startedAt;
  };
}
