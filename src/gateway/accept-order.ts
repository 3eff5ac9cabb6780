import type { Submission } from "../operations/ingest/accept-events.ts";

/** A submission's place among its tenant's other submissions that have ordering keys. */
export interface Place {
  /** Resolves when all earlier ones have left. Undefined if there are none. */
  earlier: Promise<unknown> | undefined;
  /** Call this once the submission is queued or refused. */
  leave(): void;
}

const UNORDERED: Place = { earlier: undefined, leave() {} };

/**
 * Keeps events with ordering keys in the order of the calls that sent them. A large payload takes
 * longer to check and to store, so a later small one would otherwise be queued before it.
 */
export class AcceptOrder {
  /** By tenant: resolves when its latest submission and all before that one have left. */
  readonly #latest = new Map<string, Promise<unknown>>();

  join(tenant: string, submission: Submission): Place {
    if (submission.every(({ orderingKey }) => orderingKey === null)) return UNORDERED;

    const earlier = this.#latest.get(tenant);
    let leave = () => {};
    const left = new Promise<void>((resolve) => {
      leave = resolve;
    });

    const allLeft = left.then(async () => {
      await earlier;
      if (this.#latest.get(tenant) === allLeft) this.#latest.delete(tenant);
    });
    this.#latest.set(tenant, allLeft);
    return { earlier, leave };
  }
}
