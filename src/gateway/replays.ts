import type { z } from "zod";
import type { Total } from "../model/delivery.ts";
import { type IdempotencyOptions, toRequestKey } from "../model/idempotency.ts";
import type { Page } from "../model/page.ts";
import { type Replay, type ReplayInput, replayInput, replayQuery } from "../model/replay.ts";
import { parse, parseId } from "../model/validation.ts";
import type { Store } from "../operations/store.ts";

export class Replays {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Restarts each matching delivery once, in the background. A dry run only counts them. */
  create(input: ReplayInput & { dryRun: true }): Promise<Total>;
  create(input: ReplayInput & { dryRun?: false }, options?: IdempotencyOptions): Promise<Replay>;
  create(input: ReplayInput, options?: IdempotencyOptions): Promise<Replay | Total>;
  async create(input: ReplayInput, options: IdempotencyOptions = {}): Promise<Replay | Total> {
    const { filter, perSecond, dryRun } = parse(replayInput, input);
    const { tenant } = this.#store.principal;
    const scope = { action: "replay", tenant, subject: filter } as const;
    const requestKey = toRequestKey(options, scope, { filter, perSecond });

    const matches = await this.#store.countMatches(filter);
    if (dryRun) return { total: matches.total };
    return this.#store.createReplay(matches, perSecond, requestKey);
  }

  async get(id: string): Promise<Replay> {
    return this.#store.getReplay(parseId(id));
  }

  async list(query: z.input<typeof replayQuery> = {}): Promise<Page<Replay>> {
    return this.#store.listReplays(parse(replayQuery, query));
  }

  /** Stops further restarts. Deliveries that it has restarted carry on. */
  async cancel(id: string): Promise<Replay> {
    return this.#store.cancelReplay(parseId(id));
  }
}
