import type { Logger } from "../model/logger.ts";
import type { News } from "../store/news.ts";
import { type LaneCount, MINUTE_MS, noTally } from "../store/reports/counts.ts";
import type { Store } from "../store/store.ts";
import { WriteBehind } from "./chores/write-behind.ts";

const INTERVAL_MS = 2000;

export type Tallies = WriteBehind<LaneCount>;

/** Counts this process's outcomes by lane and minute, for charts. */
export function keepTallies(store: Store, logger: Logger): Tallies {
  const tallies: Tallies = new WriteBehind("Counting", logger, INTERVAL_MS, store.addCounts);
  store.onNews((news) => count(tallies, news));
  return tallies;
}

function count(tallies: Tallies, { at, attempts, deadLetters }: News): void {
  const minute = at - (at % MINUTE_MS);
  const of = (laneId: number) =>
    tallies.entry(`${laneId} ${minute}`, () => ({ laneId, minute, ...noTally() }));

  for (const { laneId, status } of attempts) {
    if (status === "succeeded") of(laneId).succeeded += 1;
    if (status === "pending") of(laneId).retried += 1;
  }
  for (const { laneId, count } of deadLetters) of(laneId).dead += count;
}
