import type { Pool } from "./pool.ts";

/** A parallel vacuum keeps its work in shared memory, of which Docker allows only 64 MB. */
export const VACUUM = `
  vacuum (skip_locked, index_cleanup on, parallel 0)
  reknock.delivery_queue, reknock.ordering_groups`;

const ATTEMPTS_BETWEEN = 5000;

/** A vacuum reads every index in full, so the interval grows with the time that it takes. */
const INTERVAL_PER_RUN_TIME = 20;

/**
 * Vacuums the queue table as attempts accumulate. Each attempt leaves dead index entries at the
 * start of its lane's range, and every claim must skip them. Autovacuum runs at most once a minute,
 * which is too seldom for a busy lane.
 */
export class QueueVacuum {
  readonly #pool: Pool;
  #attempts = 0;
  #nextAt = 0;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  noteAttempts(count: number): void {
    this.#attempts += count;
    if (this.#attempts >= ATTEMPTS_BETWEEN && performance.now() >= this.#nextAt) void this.#run();
  }

  async #run(): Promise<void> {
    const startedAt = performance.now();
    this.#attempts = 0;
    this.#nextAt = Infinity;
    // A failure is ignored, because autovacuum will do the work later.
    await this.#pool.runBare(VACUUM).catch(() => {});
    this.#nextAt = startedAt + (performance.now() - startedAt) * INTERVAL_PER_RUN_TIME;
  }
}
