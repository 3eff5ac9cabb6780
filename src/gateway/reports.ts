import { parseDuration } from "../model/duration.ts";
import { ReknockError } from "../model/errors.ts";
import { type CountQuery, type Counts, countQuery, type Status } from "../model/status.ts";
import { parse, parseId } from "../model/validation.ts";
import { MINUTE_MS } from "../operations/reports/counts.ts";
import type { Store } from "../operations/store.ts";

export class Reports {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The backlog, the dead letters and the destinations in trouble. */
  status(): Promise<Status> {
    return this.#store.readStatus();
  }

  /** Outcomes over time, of one destination or of all. They lag by up to two seconds. */
  async counts(query: CountQuery = {}, destinationId?: string): Promise<Counts> {
    const { since, until, step } = parse(countQuery, query);
    const stepMs = parseDuration(step);
    if (stepMs % MINUTE_MS !== 0) {
      throw new ReknockError("invalid_request", "step must be a whole number of minutes.");
    }

    return this.#store.readCounts(destinationId === undefined ? null : parseId(destinationId), {
      since: since ? Date.parse(since) : undefined,
      until: until ? Date.parse(until) : undefined,
      stepMs,
    });
  }
}
