import type { Status } from "../model/status.ts";
import type { Totals } from "../operations/reports/status.ts";
import type { Store } from "../operations/store.ts";

/** Fewer rows than this take too little time to be worth an out-of-date figure. */
const MIN_REUSED_ROWS = 10_000;
const REUSE_MS_PER_ROW = 0.1;
const MAX_REUSE_MS = 5 * 60_000;

/**
 * Reads the status for scrapes. Counting the backlog and the dead letters takes time in proportion
 * to their number, so a count is reused for a time in the same proportion. The rest is always fresh.
 */
export class StatusReader {
  readonly #store: Pick<Store, "readStatus">;
  readonly #clock: () => number;
  #reading: Promise<Status> | null = null;
  #counted: { totals: Totals; until: number } | null = null;

  constructor(store: Pick<Store, "readStatus">, clock = () => performance.now()) {
    this.#store = store;
    this.#clock = clock;
  }

  /** Concurrent calls share one transaction. */
  read(): Promise<Status> {
    this.#reading ??= this.#read().finally(() => {
      this.#reading = null;
    });
    return this.#reading;
  }

  async #read(): Promise<Status> {
    const counted = this.#counted;
    if (counted && this.#clock() < counted.until) return this.#store.readStatus(counted.totals);

    const status = await this.#store.readStatus();
    const { backlog, deadLetters } = status;
    const rows = Object.values(deadLetters).reduce((sum, count) => sum + count, backlog);
    const until = this.#clock() + Math.min(rows * REUSE_MS_PER_ROW, MAX_REUSE_MS);
    this.#counted = rows < MIN_REUSED_ROWS ? null : { totals: { backlog, deadLetters }, until };
    return status;
  }
}
