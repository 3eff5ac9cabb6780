import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";

const POLL_MS = 1000;

/** Advances whichever bulk replay is due. Every worker does, so none has to lead. */
export function runReplaysStep(store: Store, pollMs = POLL_MS): LoopStep {
  return async () => {
    const next = await store.nextReplayStep();
    if (!next || next.dueInMs > 0) return Math.min(next?.dueInMs ?? pollMs, pollMs);

    const startedAt = performance.now();
    await store.runReplayStep(await store.planReplayStep(next.id));
    // However fast the replay is asked to go, live traffic gets half of the store's time.
    return performance.now() - startedAt;
  };
}
