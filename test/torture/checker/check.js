import {
  historyMatchesRequests,
  maxAttemptsIsACap,
  retryAfterIsKept,
  waitingCostsNoAttempts,
} from "./attempts.js";
import { breakerAdmitsOnlyProbes } from "./breaker.js";
import { requestsAreIntact } from "./contents.js";
import { duplicatesHaveACause } from "./duplicates.js";
import { everyDeliveryEnds, noProcessCrashes } from "./final-status.js";
import {
  concurrencyIsKept,
  pauseIsKept,
  perSecondIsKept,
  tenantConcurrencyIsKept,
} from "./limits.js";
import { keysStayInOrder } from "./ordering.js";
import {
  acknowledgedIsStored,
  batchesAreAtomic,
  erasureLeavesNothing,
  nothingExtraIsStored,
} from "./storage.js";
import { buildTraces } from "./traces.js";

/** Each rule yields a message for every violation that it finds. */
export const RULES = {
  "an acknowledged event is stored": acknowledgedIsStored,
  "nothing is invented or stored twice": nothingExtraIsStored,
  "a batch is all or nothing": batchesAreAtomic,
  "an erasure leaves nothing": erasureLeavesNothing,
  "every delivery ends as it should": everyDeliveryEnds,
  "no process crashes": noProcessCrashes,
  "bytes, id and signature are right": requestsAreIntact,
  "no attempt comes before Retry-After": retryAfterIsKept,
  "maxAttempts is a hard cap": maxAttemptsIsACap,
  "the history is what happened": historyMatchesRequests,
  "waiting costs no attempts": waitingCostsNoAttempts,
  "a duplicate has a cause": duplicatesHaveACause,
  "concurrency is kept": concurrencyIsKept,
  "a tenant's concurrency is kept": tenantConcurrencyIsKept,
  "perSecond is kept": perSecondIsKept,
  "a paused destination gets nothing": pauseIsKept,
  "an unclosed breaker admits only probes": breakerAdmitsOnlyProbes,
  "keys stay in order": keysStayInOrder,
};

/** Checks a run's record against every rule. The run passes if `findings` is empty. */
export function check(record) {
  const input = { ...record, ...buildTraces(record) };
  const findings = Object.entries(RULES)
    .map(([rule, findViolations]) => ({ rule, violations: [...findViolations(input)] }))
    .filter(({ violations }) => violations.length > 0);
  return { traces: input.traces, findings };
}
