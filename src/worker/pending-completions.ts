import type { Completion } from "../operations/dispatch/leases.ts";

/** Well within the grace of a lease, so that waiting here cannot make one expire. */
const MAX_WAIT_MS = 1000;

/**
 * The leases that a worker has finished with and not yet recorded. A cycle takes only so many of
 * each tenant's, so that a thousand requests that end together do not make one long cycle.
 */
export class PendingCompletions {
  readonly #tenantOf: (laneId: number) => string;
  #pending: { completion: Completion; at: number }[] = [];
  #dueAt = Infinity;

  constructor(tenantOf: (laneId: number) => string) {
    this.#tenantOf = tenantOf;
  }

  get count(): number {
    return this.#pending.length;
  }

  /** When a cycle must run for these, if none has run for another reason. */
  get dueAt(): number {
    return this.#dueAt;
  }

  add(completion: Completion, now: number, mayWaitMs = 0): void {
    this.#pending.push({ completion, at: now });
    this.#dueAt = Math.min(this.#dueAt, mayWaitMs > 0 ? now + mayWaitMs : -Infinity);
  }

  /** For the completions of a cycle that failed. They all go first in the next. */
  putBack(completions: Completion[]): void {
    this.#pending.unshift(...completions.map((completion) => ({ completion, at: -Infinity })));
    if (completions.length > 0) this.#dueAt = -Infinity;
  }

  /**
   * Removes and returns the oldest `perTenant` of each tenant, and any that have waited long. Unsent
   * leases all go at once: a breaker would otherwise wait for their results before it opens.
   */
  take(perTenant: number, now: number): Completion[] {
    const taken: Completion[] = [];
    const counts = new Map<string, number>();

    this.#pending = this.#pending.filter(({ completion, at }) => {
      const tenant = this.#tenantOf(completion.lease.laneId);
      const count = counts.get(tenant) ?? 0;
      if (completion.result && count >= perTenant && now - at < MAX_WAIT_MS) return true;

      if (completion.result) counts.set(tenant, count + 1);
      taken.push(completion);
      return false;
    });
    this.#dueAt = this.#pending.length > 0 ? -Infinity : Infinity;
    return taken;
  }
}
