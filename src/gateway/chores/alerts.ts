import type { ChoreStep } from "../../delivery/chore.ts";
import type { Store } from "../../store/store.ts";

const POLL_MS = 1000;

/** Lets the first alert of a flood count more than its very first dead letter. */
const GATHER_MS = 200;

export function alertRaising(store: Store, pollMs = POLL_MS): ChoreStep {
  return async () => {
    if (!(await store.hasAlertsDue())) return pollMs;
    const hasMore = await store.raiseAlerts();
    return hasMore ? 0 : Math.min(pollMs, GATHER_MS);
  };
}
