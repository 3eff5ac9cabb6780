import { historyIsTrue, maxAttemptsIsACap, retryAfterIsKept, waitingIsFree } from "./attempts.js";
import { breakerAdmitsOnlyProbes } from "./breaker.js";
import { arrivalsAreFaithful } from "./contents.js";
import { duplicatesHaveACause } from "./duplicates.js";
import { everyDeliveryEnds, noProcessCrashes } from "./endings.js";
import { concurrencyIsKept, pauseIsKept, perSecondIsKept } from "./limits.js";
import { keysStayInOrder } from "./ordering.js";
import { acknowledgedIsStored, batchesAreWhole, nothingIsInvented } from "./storage.js";
import { gatherStories } from "./stories.js";

/** Each rule yields a sentence for every breach that it finds. */
export const RULES = {
  "an acknowledged event is stored": acknowledgedIsStored,
  "nothing is invented or stored twice": nothingIsInvented,
  "a batch is all or nothing": batchesAreWhole,
  "every delivery ends as it should": everyDeliveryEnds,
  "no process crashes": noProcessCrashes,
  "bytes, id and signature are right": arrivalsAreFaithful,
  "no attempt comes before Retry-After": retryAfterIsKept,
  "maxAttempts is a hard cap": maxAttemptsIsACap,
  "the history is what happened": historyIsTrue,
  "waiting costs no attempts": waitingIsFree,
  "a duplicate has a cause": duplicatesHaveACause,
  "concurrency is kept": concurrencyIsKept,
  "perSecond is kept": perSecondIsKept,
  "a paused destination gets nothing": pauseIsKept,
  "an unclosed breaker admits only probes": breakerAdmitsOnlyProbes,
  "keys stay in order": keysStayInOrder,
};

/** Holds a run's record against every rule. No findings is a pass. */
export function check(record) {
  const evidence = { ...record, ...gatherStories(record) };
  const findings = Object.entries(RULES)
    .map(([rule, findBreaches]) => ({ rule, breaches: [...findBreaches(evidence)] }))
    .filter(({ breaches }) => breaches.length > 0);
  return { stories: evidence.stories, findings };
}
