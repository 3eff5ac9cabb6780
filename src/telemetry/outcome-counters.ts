import type { CommitEffects } from "../db/transaction.ts";
import type { Logger } from "../model/logger.ts";
import { type LaneCount, MINUTE_MS, zeroCounts } from "../operations/reports/counts.ts";
import type { Store } from "../operations/store.ts";
import { WriteBehind } from "../worker/write-behind.ts";

const INTERVAL_MS = 2000;

export type OutcomeCounters = WriteBehind<LaneCount>;

/** Counts this process's outcomes by lane and minute, for the dashboard's charts. */
export function countOutcomes(store: Store, logger: Logger): OutcomeCounters {
  const counters: OutcomeCounters = new WriteBehind(
    "Counting",
    logger,
    INTERVAL_MS,
    store.addCounts,
  );
  store.onCommit((effects) => count(counters, effects));
  return counters;
}

function count(counters: OutcomeCounters, { at, attempts, deadLetters }: CommitEffects): void {
  const minute = at - (at % MINUTE_MS);
  const of = (laneId: number) =>
    counters.entry(`${laneId} ${minute}`, () => ({ laneId, minute, ...zeroCounts() }));

  for (const { laneId, status } of attempts) {
    if (status === "succeeded") of(laneId).succeeded += 1;
    if (status === "pending") of(laneId).retried += 1;
  }
  for (const { laneId, count } of deadLetters) of(laneId).dead += count;
}
