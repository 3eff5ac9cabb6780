import { LRUCache } from "lru-cache";
import { MAX_QUICK_BACKLOG } from "../../operations/destinations/health.ts";
import type { Store } from "../../operations/store.ts";

const MAX_CACHED_COUNTS = 1000;
/** How long a count is reused: five seconds for a backlog of a million deliveries. */
const REUSE_MS_PER_ROW = 0.005;

/**
 * Counts the backlogs that are too long to count at every read of their destination. A count takes
 * time in proportion to its size, so it is reused for a time in the same proportion.
 */
export class BacklogCounts {
  readonly #counts: LRUCache<string, number>;

  constructor(store: Pick<Store, "countBacklogOf">) {
    this.#counts = new LRUCache({
      max: MAX_CACHED_COUNTS,
      ttlResolution: 0,
      ignoreFetchAbort: true,
      async fetchMethod(destinationId, _old, { options }) {
        const count = await store.countBacklogOf(destinationId);
        options.ttl = Math.max(1, Math.round(count * REUSE_MS_PER_ROW));
        return count;
      },
    });
  }

  /** Completes a `backlog` that was counted only up to `MAX_QUICK_BACKLOG`. */
  async complete<Report extends { backlog: number }>(
    destinationId: string,
    report: Report,
  ): Promise<Report> {
    if (report.backlog < MAX_QUICK_BACKLOG) return report;
    return { ...report, backlog: await this.#counts.forceFetch(destinationId) };
  }
}
