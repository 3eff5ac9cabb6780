import type { z } from "zod";
import type { Total } from "../../model/delivery.ts";
import {
  type CreatedDestination,
  type Destination,
  type DestinationInput,
  type DestinationPatch,
  destinationInput,
  destinationPatch,
  destinationQuery,
  rotationInput,
  type Secret,
  type Transition,
  testInput,
} from "../../model/destination.ts";
import { parseDuration } from "../../model/duration.ts";
import { effectiveSettings } from "../../model/effective-settings.ts";
import { notFound } from "../../model/errors.ts";
import type { Receipt } from "../../model/event.ts";
import { ownId } from "../../model/fields.ts";
import { type IdempotencyOptions, toRequestKey } from "../../model/idempotency.ts";
import { newId } from "../../model/ids.ts";
import { rotated } from "../../model/keyring.ts";
import { mask } from "../../model/mask.ts";
import { type Page, pageQuery } from "../../model/page.ts";
import { isRetrySentBack } from "../../model/preset-edit.ts";
import { type BackfillInput, backfillInput, type Replay } from "../../model/replay.ts";
import { describeRetryPolicy, type RetryPolicy } from "../../model/retry-policy.ts";
import type { Settings, SettingsLayers } from "../../model/settings.ts";
import { toSettings } from "../../model/settings-edit.ts";
import type { LaneReport } from "../../model/status.ts";
import { parse, parseId } from "../../model/validation.ts";
import {
  assertMaySet,
  assertUnconfined,
  tenantToWrite,
} from "../../operations/access/confinement.ts";
import type {
  DestinationDraft,
  StoredDestination,
} from "../../operations/destinations/destinations.ts";
import type { Store } from "../../operations/store.ts";
import { newSecret } from "../../signing/standard-webhooks.ts";
import type { Events } from "../events.ts";
import type { Configuration } from "../options.ts";
import { requestedId } from "../read-only-fields.ts";
import { startReplay } from "../replays.ts";
import { BacklogCounts } from "./backlog-counts.ts";
import { assertSavable } from "./destination-checks.ts";
import { applyPatch, toDraft, toView } from "./destination-draft.ts";
import { insertDestination, parseStatus, saveDestination } from "./save-destination.ts";
import { rotateSigning, secretsOf } from "./signing-draft.ts";
import { testEventOf } from "./test-event.ts";
import { describeVerification } from "./verification.ts";

/**
 * A deletion cancels this many batches of deliveries itself, and leaves the rest to the workers.
 */
const SWEEPS_ON_DELETE = 20;

export class Destinations {
  readonly #store: Store;
  readonly #events: Events;
  readonly #configuration: Configuration;
  readonly #backlogs: BacklogCounts;

  constructor(store: Store, events: Events, configuration: Configuration) {
    this.#store = store;
    this.#events = events;
    this.#configuration = configuration;
    this.#backlogs = new BacklogCounts(store);
  }

  /** Takes the input's `id` if it is free, and otherwise generates one. */
  async create(
    input: DestinationInput,
    options: IdempotencyOptions = {},
  ): Promise<CreatedDestination> {
    return this.#create(this.#parse(input), options);
  }

  /** Like `create`, with a `retry` that Reknock chose. It applies even if a portal is calling. */
  async createWithRetry(
    input: DestinationInput,
    retry: Settings["retry"],
    options: IdempotencyOptions = {},
  ): Promise<CreatedDestination> {
    return this.#create({ ...this.#parse(input), retry }, options);
  }

  async #create(parsed: z.output<typeof destinationInput>, options: IdempotencyOptions) {
    const { principal } = this.#store;
    const tenant = tenantToWrite(principal, parsed.tenant);
    const scope = { action: "destination.create", tenant, subject: identityOf(parsed) } as const;
    const requestKey = toRequestKey(options, scope, parsed);

    const id = this.#wantedId(parsed) ?? newId("dst", Date.now());
    const readFrom = await this.#findReadFrom(parsed, id);
    const draft = toDraft(id, parsed, null, this.#configuration, principal, readFrom);
    await assertSavable(this.#store, draft, null);

    const stored = await insertDestination(
      this.#store,
      draft,
      parseStatus(parsed.status),
      requestKey,
    );
    return { ...(await this.#view(stored)), ...createdSecretsOf(stored) };
  }

  /** Creates or replaces under the caller's own id. The answer has `secret` only if it created. */
  async put(id: string, input: DestinationInput): Promise<Destination | CreatedDestination> {
    parse(ownId, id, { subject: "The id" });
    const parsed = this.#parse(input);
    const { principal } = this.#store;
    const readFrom = await this.#findReadFrom(parsed, id);

    const stored = await saveDestination(
      this.#store,
      id,
      (before) => toDraft(id, parsed, before, this.#configuration, principal, readFrom),
      { status: parsed.status },
    );
    const view = await this.#view(stored);
    return stored.version === 1 ? { ...view, ...createdSecretsOf(stored) } : view;
  }

  /** Applies a JSON merge patch, in which `null` removes a header or restores a default. */
  async update(id: string, input: DestinationPatch): Promise<Destination> {
    const patch = parse(destinationPatch, input);
    const { principal } = this.#store;
    assertMaySet(principal, patch);

    const stored = await saveDestination(this.#store, parseId(id), (before) => {
      if (!before) throw notFound("destination", id);
      const readFrom = isRetrySentBack(patch) ? before : null;
      const patched = applyPatch(before, patch);
      return toDraft(id, patched, before, this.#configuration, principal, readFrom);
    });
    return this.#view(stored);
  }

  async get(id: string): Promise<Destination> {
    return this.#view(await this.#find(id));
  }

  async list(query: z.input<typeof destinationQuery> = {}): Promise<Page<Destination>> {
    const { data, nextCursor } = await this.#store.listDestinations(parse(destinationQuery, query));
    return { data: await Promise.all(data.map((stored) => this.#view(stored))), nextCursor };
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

  /** Its pending deliveries, and those of new events, become dead letters until it is resumed. */
  async disable(id: string): Promise<Destination> {
    return this.#view(await this.#store.disableDestination(parseId(id)));
  }

  /** Also enables a disabled destination, and resets its breaker. */
  async resume(id: string): Promise<Destination> {
    return this.#view(await this.#store.resumeDestination(parseId(id)));
  }

  /** Ends the backoff of each delivery and the breaker's cooldown. A `Retry-After` is kept. */
  async retry(id: string): Promise<Destination> {
    return this.#view(await this.#store.retryDestination(parseId(id)));
  }

  /** Sends the stored events that the destination matches today and has no delivery of. */
  backfill(id: string, input: BackfillInput & { dryRun: true }): Promise<Total>;
  backfill(
    id: string,
    input: BackfillInput & { dryRun?: false },
    options?: IdempotencyOptions,
  ): Promise<Replay>;
  backfill(id: string, input: BackfillInput, options?: IdempotencyOptions): Promise<Replay | Total>;
  async backfill(id: string, input: BackfillInput, options: IdempotencyOptions = {}) {
    const { since, until, ...settings } = parse(backfillInput, input);
    const filter = { destinationId: parseId(id), since, until };
    return startReplay(this.#store, { kind: "backfill", filter }, settings, options);
  }

  /** The destination's breaker, pace and backlog, with a sentence that explains them. */
  async lane(id: string): Promise<LaneReport> {
    return this.#backlogs.complete(id, await this.#store.readLaneReport(parseId(id)));
  }

  /** The settings that the destination sets itself, and the gateway's defaults for the rest. */
  async settings(id: string): Promise<SettingsLayers> {
    const { config } = await this.#find(id);
    return { own: toSettings(config), defaults: this.#configuration.destinationDefaults };
  }

  async retryPolicy(id: string): Promise<RetryPolicy> {
    const { config, target } = await this.#find(id);
    const settings = effectiveSettings(config, this.#configuration.destinationDefaults);
    return describeRetryPolicy(settings, describeVerification(target));
  }

  async secret(id: string): Promise<Secret> {
    return secretsOf(await this.#store.revealTarget(parseId(id)));
  }

  /** The values of some of its headers. The audit log records this as the reading of a secret. */
  async headers(id: string, names: string[]): Promise<Record<string, string>> {
    assertUnconfined(this.#store.principal, "Only the operator can read the value of a header.");
    const { headers } = await this.#store.revealTarget(parseId(id));
    return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
  }

  async rotateSecret(
    id: string,
    input: z.input<typeof rotationInput> = {},
    options: IdempotencyOptions = {},
  ): Promise<Secret> {
    const parsed = parse(rotationInput, input);
    const [secret, overlapMs] = [parsed.secret ?? newSecret(), parseDuration(parsed.overlap)];
    const { tenant } = this.#store.principal;
    const scope = { action: "destination.rotate", tenant, subject: id } as const;
    const requestKey = toRequestKey(options, scope, parsed);
    const now = await this.#store.currentTime();

    function rotate(before: StoredDestination | null): DestinationDraft {
      if (!before) throw notFound("destination", id);
      const keyring = rotated(before.target, secret, overlapMs, now);
      const signing = rotateSigning(before.target.signing, parsed.signingSecret, overlapMs, now);
      return { ...before, target: { ...before.target, ...keyring, signing } };
    }
    const { target } = await saveDestination(this.#store, parseId(id), rotate, {
      action: "destination.rotate-secret",
      requestKey,
    });
    return secretsOf(target);
  }

  /** Sends to this destination alone a type's example, or else an event of type `reknock.test`. */
  test(id: string, input: z.input<typeof testInput> = {}): Promise<Receipt> {
    return this.testOnce(id, input, undefined);
  }

  /** Like `test`. A repeat of `requestId` gets the first answer. */
  async testOnce(
    id: string,
    input: z.input<typeof testInput>,
    requestId: string | undefined,
  ): Promise<Receipt> {
    const { eventType } = parse(testInput, input);
    const { tenant } = await this.#find(id);
    const event = await testEventOf(this.#store, id, eventType);
    return this.#events.sendOnce({ ...event, tenant, destinationId: id }, { requestId });
  }

  /** The changes of the destination's status and breaker, newest first. */
  async transitions(id: string, query: z.input<typeof pageQuery> = {}): Promise<Page<Transition>> {
    return this.#store.listTransitions(parseId(id), parse(pageQuery, query));
  }

  #parse(input: DestinationInput): z.output<typeof destinationInput> {
    const parsed = parse(destinationInput, input);
    assertMaySet(this.#store.principal, parsed);
    return parsed;
  }

  /** If the input's `retry` was copied from a response, the destination that it was read from. */
  async #findReadFrom(input: z.output<typeof destinationInput>, id: string) {
    if (!isRetrySentBack(input)) return null;
    return this.#store.findDestination(ownId.safeParse(input.id).data ?? id);
  }

  /** A portal chooses no id: it could take one that the operator will use, or probe for others'. */
  #wantedId(input: { id?: unknown }): string | null {
    const id = requestedId(input);
    if (id === undefined || this.#store.principal.role === "portal") return null;
    return parse(ownId, id, { subject: "id" });
  }

  async #find(id: string): Promise<StoredDestination> {
    const stored = await this.#store.findDestination(parseId(id));
    if (!stored) throw notFound("destination", id);
    return stored;
  }

  async #view(stored: StoredDestination): Promise<Destination> {
    const health = await this.#backlogs.complete(stored.id, stored.health);
    return toView({ ...stored, health }, this.#configuration.destinationDefaults);
  }
}

/** The caller has just given `signingSecret`, so the answer does not repeat it. */
function createdSecretsOf({ target }: StoredDestination): Secret {
  const { signingSecret: _, ...generated } = secretsOf(target);
  return generated;
}

/** What tells one new destination from another. It is stored as a plain hash, so it has no password. */
function identityOf({ id, url, sources, eventTypes }: z.output<typeof destinationInput>): unknown {
  return [id, mask({ url, headers: {} }).url, sources, eventTypes];
}
