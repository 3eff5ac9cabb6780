import type { z } from "zod";
import type { Total } from "../model/delivery.ts";
import { type IdempotencyOptions, toRequestKey } from "../model/idempotency.ts";
import type { Page } from "../model/page.ts";
import { type Replay, type ReplayInput, replayInput, replayQuery } from "../model/replay.ts";
import { parse, parseId } from "../model/validation.ts";
import { assertOwnFilter } from "../operations/access/confinement.ts";
import type { ReplayRequest } from "../operations/replays/selection.ts";
import type { Store } from "../operations/store.ts";

/** Starts a replay or a backfill, or only counts its matches. */
export async function startReplay(
  store: Store,
  request: ReplayRequest,
  { perSecond, dryRun }: { perSecond: number; dryRun?: boolean },
  options: IdempotencyOptions,
): Promise<Replay | Total> {
  const { kind: action, filter } = request;
  const scope = { action, tenant: store.principal.tenant, subject: filter };
  const requestKey = toRequestKey(options, scope, { filter, perSecond });

  if (dryRun) return { total: await store.countReplay(request) };
  return store.createReplay(await store.planReplay(request), perSecond, requestKey);
}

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
    const { filter, ...settings } = parse(replayInput, input);
    assertOwnFilter(this.#store.principal, filter);
    return startReplay(this.#store, { kind: "replay", filter }, settings, options);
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
