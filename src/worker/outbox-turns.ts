import { DEFAULT_TENANT } from "../model/topics.ts";
import type { OutboxPage, OutboxQuery } from "../operations/ingest/outbox.ts";

const MAX_ROWS = 500;

/** A tenant with this share of a full page has had its turn. */
const SHARE_OF_A_TURN = 0.1;
const MAX_SKIPPED_TENANTS = 100;

/** Skipping a tenant reads past its whole backlog, so this is kept to a fifth of the time. */
const REST_PER_SEARCH_MS = 4;

/**
 * Chooses the outbox rows to read next. After a full page, the tenants that filled it are skipped,
 * so that the rows of others do not wait behind their backlog. Each page has the oldest rows of the
 * tenants in it, which keeps every tenant's order.
 */
export class OutboxTurns {
  #limit = MAX_ROWS;
  #skipped: string[] = [];
  #toSkipNext: string[] = [];
  #nextSearchAt = 0;

  async nextPage(peek: (query: OutboxQuery) => Promise<OutboxPage>): Promise<OutboxPage> {
    // After a page that failed, `finish` is not called, and the next one skips nobody.
    this.#skipped = this.#toSkipNext;
    this.#toSkipNext = [];

    const startedAt = performance.now();
    if (this.#skipped.length > 0 && startedAt >= this.#nextSearchAt) {
      const page = await peek({ limit: this.#limit, skippedTenants: this.#skipped });
      const endedAt = performance.now();
      this.#nextSearchAt = endedAt + (endedAt - startedAt) * REST_PER_SEARCH_MS;
      if (page.entries.length > 0) return page;
    }

    this.#skipped = [];
    return peek({ limit: this.#limit, skippedTenants: [] });
  }

  /** `deferred` is how many of the page's rows the transaction had no room for. */
  finish(page: OutboxPage, deferred: number): void {
    const taken = page.entries.length - deferred;
    this.#limit = deferred > 0 ? taken : Math.min(2 * this.#limit, MAX_ROWS);

    const busiest = page.isFull || deferred > 0 ? busiestTenants(page, taken) : [];
    const served = [...this.#skipped, ...busiest];
    const isRoundOver = busiest.length === 0 || served.length > MAX_SKIPPED_TENANTS;
    this.#toSkipNext = isRoundOver ? [] : served;
  }
}

function busiestTenants({ entries }: OutboxPage, taken: number): string[] {
  const counts = new Map<string, number>();
  for (const entry of entries.slice(0, taken)) {
    const tenant = entry.tenant ?? DEFAULT_TENANT;
    counts.set(tenant, (counts.get(tenant) ?? 0) + 1);
  }
  return [...counts].filter(([, count]) => count >= SHARE_OF_A_TURN * taken).map(([name]) => name);
}
