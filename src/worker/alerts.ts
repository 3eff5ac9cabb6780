import type { Store } from "../operations/store.ts";
import type { LoopStep } from "./background-loop.ts";

const POLL_MS = 1000;

/**
 * A short delay after each batch, so that an alert covers more than the first dead letter of many.
 */
const GATHER_MS = 200;

export function raiseAlertsStep(store: Store, pollMs = POLL_MS): LoopStep {
  return async () => {
    if (await store.isOutboxAlertDue()) await store.raiseOutboxAlert();
    if (!(await store.hasAlertsDue())) return pollMs;
    const hasMore = await store.raiseAlerts();
    return hasMore ? 0 : Math.min(pollMs, GATHER_MS);
  };
}
