import type { Pool } from "./pool.ts";

const VACUUM = "vacuum (skip_locked, index_cleanup on) reknock.queue, reknock.lines";

const ATTEMPTS_BETWEEN = 5000;

/** A vacuum reads each index whole, so under a long backlog it must come less often. */
const INTERVAL_PER_RUN_TIME = 20;

/**
 * Every attempt leaves dead index entries at the very front of its lane, and each claim walks over
 * them all. Autovacuum comes once a minute at best, which is too seldom for a busy lane.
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
    // If it fails, autovacuum is still there.
    await this.#pool.runBare(VACUUM).catch(() => {});
    this.#nextAt = startedAt + (performance.now() - startedAt) * INTERVAL_PER_RUN_TIME;
  }
}
