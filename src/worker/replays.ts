import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";

const POLL_MS = 1000;

/**
 * Runs the next step of whichever bulk replay is due. Every worker does this; there is no leader.
 */
export function runReplaysStep(store: Store, pollMs = POLL_MS): LoopStep {
  return async () => {
    const next = await store.nextReplayStep();
    if (!next || next.dueInMs > 0) return Math.min(next?.dueInMs ?? pollMs, pollMs);

    const startedAt = performance.now();
    await store.runReplayStep(await store.planReplayStep(next.id));
    // Sleep for as long as the step took, so that live traffic gets half of the database's time.
    return performance.now() - startedAt;
  };
}
