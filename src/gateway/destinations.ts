import type { z } from "zod";
import {
  type CreatedDestination,
  type Destination,
  type DestinationInput,
  type DestinationPatch,
  destinationInput,
  destinationPatch,
  destinationQuery,
  rotationInput,
  type Transition,
} from "../model/destination.ts";
import { parseDuration } from "../model/duration.ts";
import { effectiveSettings } from "../model/effective-settings.ts";
import { notFound, quote, ReknockError } from "../model/errors.ts";
import type { Receipt } from "../model/event.ts";
import { ownId } from "../model/fields.ts";
import { newId } from "../model/ids.ts";
import { rotated } from "../model/keyring.ts";
import { type Page, pageQuery } from "../model/page.ts";
import { describeRetryPolicy, type RetryPolicy } from "../model/retry-policy.ts";
import { isInbound } from "../model/source.ts";
import type { LaneReport } from "../model/status.ts";
import { parse, parseId } from "../model/validation.ts";
import { assertMaySet } from "../operations/access/confinement.ts";
import type {
  DestinationDraft,
  StoredDestination,
} from "../operations/destinations/destinations.ts";
import type { Store } from "../operations/store.ts";
import { newSecret } from "../signing/standard-webhooks.ts";
import { applyPatch, toDraft, toView } from "./destination-draft.ts";
import type { Events } from "./events.ts";
import type { Configuration } from "./options.ts";

/**
 * A deletion cancels this many batches of deliveries itself, and leaves the rest to the workers.
 */
const SWEEPS_ON_DELETE = 20;

export class Destinations {
  readonly #store: Store;
  readonly #events: Events;
  readonly #configuration: Configuration;

  constructor(store: Store, events: Events, configuration: Configuration) {
    this.#store = store;
    this.#events = events;
    this.#configuration = configuration;
  }

  async create(input: DestinationInput): Promise<CreatedDestination> {
    const stored = await this.#put(newId("dst", Date.now()), input);
    return { ...this.#view(stored), secret: stored.target.secret };
  }

  /** Creates or replaces under the caller's own id. The answer has `secret` only if it created. */
  async put(id: string, input: DestinationInput): Promise<Destination | CreatedDestination> {
    const stored = await this.#put(parse(ownId, id, { subject: "The id" }), input);
    const view = this.#view(stored);
    return stored.version === 1 ? { ...view, secret: stored.target.secret } : view;
  }

  /** Applies a JSON merge patch, in which `null` removes a header or restores a default. */
  async update(id: string, input: DestinationPatch): Promise<Destination> {
    const patch = parse(destinationPatch, input);
    const { principal } = this.#store;
    assertMaySet(principal, patch);

    const stored = await this.#save(parseId(id), (before) => {
      if (!before) throw notFound("destination", id);
      return toDraft(id, applyPatch(before, patch), before, this.#configuration, principal);
    });
    return this.#view(stored);
  }

  async get(id: string): Promise<Destination> {
    return this.#view(await this.#find(id));
  }

  async list(query: z.input<typeof destinationQuery> = {}): Promise<Page<Destination>> {
    const { data, nextCursor } = await this.#store.listDestinations(parse(destinationQuery, query));
    return { data: data.map((stored) => this.#view(stored)), nextCursor };
  }

  /** Cancels the destination's pending deliveries, and keeps their history. */
  async delete(id: string): Promise<void> {
    const laneId = await this.#store.deleteDestination(parseId(id));
    for (let sweeps = 0; sweeps < SWEEPS_ON_DELETE; sweeps += 1) {
      const { finished, interrupted } = await this.#store.sweepLane(laneId);
      if (finished + interrupted === 0) return;
    }
  }

  async pause(id: string): Promise<Destination> {
    return this.#view(await this.#store.pauseDestination(parseId(id)));
  }

  /** Also enables a disabled destination, and resets its breaker. */
  async resume(id: string): Promise<Destination> {
    return this.#view(await this.#store.resumeDestination(parseId(id)));
  }

  /** Ends the backoff of each delivery and the breaker's cooldown. A `Retry-After` is kept. */
  async retry(id: string): Promise<Destination> {
    return this.#view(await this.#store.retryDestination(parseId(id)));
  }

  /** The destination's breaker, pace and backlog, with a sentence that explains them. */
  async lane(id: string): Promise<LaneReport> {
    return this.#store.readLaneReport(parseId(id));
  }

  async retryPolicy(id: string): Promise<RetryPolicy> {
    const { config } = await this.#find(id);
    return describeRetryPolicy(effectiveSettings(config, this.#configuration.destinationDefaults));
  }

  async secret(id: string): Promise<{ secret: string }> {
    return { secret: (await this.#find(id)).target.secret };
  }

  async rotateSecret(
    id: string,
    input: z.input<typeof rotationInput> = {},
  ): Promise<{ secret: string }> {
    const { overlap, secret = newSecret() } = parse(rotationInput, input);
    const now = await this.#store.currentTime();

    await this.#save(parseId(id), (before) => {
      if (!before) throw notFound("destination", id);
      const keyring = rotated(before.target, secret, parseDuration(overlap), now);
      return { ...before, target: { ...before.target, ...keyring } };
    });
    return { secret };
  }

  /** Sends an event of type `reknock.test` to this destination alone. */
  async test(id: string): Promise<Receipt> {
    const { tenant } = await this.#find(id);
    const type = "reknock.test";
    const body = JSON.stringify({ type, timestamp: new Date(), data: { destinationId: id } });
    return this.#events.send({ type, tenant, destinationId: id, body });
  }

  /** The changes of the destination's status and breaker, newest first. */
  async transitions(id: string, query: z.input<typeof pageQuery> = {}): Promise<Page<Transition>> {
    return this.#store.listTransitions(parseId(id), parse(pageQuery, query));
  }

  #put(id: string, input: DestinationInput): Promise<StoredDestination> {
    const parsed = parse(destinationInput, input);
    const { principal } = this.#store;
    assertMaySet(principal, parsed);
    return this.#save(id, (before) => toDraft(id, parsed, before, this.#configuration, principal));
  }

  /**
   * Reads, changes and writes, and retries if another writer changed the destination in between.
   */
  async #save(
    id: string,
    draftFrom: (before: StoredDestination | null) => DestinationDraft,
  ): Promise<StoredDestination> {
    const before = await this.#store.findDestination(id);
    const draft = draftFrom(before);
    await assertOwnSources(this.#store, draft, before);
    const saved = before
      ? await this.#store.updateDestination(draft, before)
      : await this.#store.createDestination(draft);
    return saved ?? this.#save(id, draftFrom);
  }

  async #find(id: string): Promise<StoredDestination> {
    const stored = await this.#store.findDestination(parseId(id));
    if (!stored) throw notFound("destination", id);
    return stored;
  }

  #view(stored: StoredDestination): Destination {
    return toView(stored, this.#configuration.destinationDefaults);
  }
}

/**
 * Checks that newly added sources belong to the tenant. Sources that were already listed are not
 * checked, because they may have been deleted since.
 */
async function assertOwnSources(
  store: Store,
  { tenant, config }: DestinationDraft,
  before: DestinationDraft | null,
): Promise<void> {
  const added = config.sources?.filter(
    (id) => isInbound(id) && !before?.config.sources?.includes(id),
  );
  if (!added?.length) return;

  const sources = await store.findSources(added);
  const unknown = added.find(
    (id) => !sources.some((one) => one.id === id && one.tenant === tenant),
  );
  if (unknown === undefined) return;

  throw new ReknockError(
    "invalid_request",
    `sources names ${quote(unknown)}, which is not a source of the tenant ${quote(tenant)}. ` +
      'Use "api", "system", or the id of one of its sources.',
  );
}
