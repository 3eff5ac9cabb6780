import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";

const POLL_MS = 1000;

/** Lets the first alert of a flood count more than its very first dead letter. */
const GATHER_MS = 200;

export function raiseAlertsStep(store: Store, pollMs = POLL_MS): LoopStep {
  return async () => {
    if (!(await store.hasAlertsDue())) return pollMs;
    const hasMore = await store.raiseAlerts();
    return hasMore ? 0 : Math.min(pollMs, GATHER_MS);
  };
}
