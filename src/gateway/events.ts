import type { z } from "zod";
import type { Delivery } from "../model/delivery.ts";
import { ReknockError } from "../model/errors.ts";
import type { NewEvent } from "../model/event.ts";
import {
  type Event,
  type EventInput,
  type EventPage,
  eventInput,
  eventList,
  eventQuery,
  MAX_EVENTS_PER_BATCH,
  type Payload,
  type Receipt,
} from "../model/event.ts";
import {
  type EventSigningInput,
  eventSigningInput,
  type SignedEvent,
} from "../model/event-signing.ts";
import { line } from "../model/fields.ts";
import { checkPayload, toNewEvent } from "../model/new-event.ts";
import type { Purge, PurgeInput } from "../model/purge.ts";
import { purgeInput } from "../model/purge.ts";
import { runInSteps, type Steps } from "../model/steps.ts";
import { parse, parseId } from "../model/validation.ts";
import {
  assertOperator,
  assertOwnFilter,
  tenantToWrite,
} from "../operations/access/confinement.ts";
import { notInTenant } from "../operations/ingest/routing.ts";
import type { Store } from "../operations/store.ts";
import { firstAttemptHeaders } from "../outbound/request.ts";
import { readParts } from "../worker/payload-loader.ts";
import type { EventBatcher } from "./event-batcher.ts";
import { readPreviewedEvents } from "./event-previews.ts";
import { searchEvents } from "./event-search.ts";
import { forEachBatch } from "./for-each-batch.ts";

/** Payloads are checked in steps of about this size, in which each counts as at least 1 KB. */
const BYTES_PER_STEP = 128 * 1024;

const REQUEST_ID = line(256);

interface RequestOptions {
  requestId?: string;
  /** Accepts a payload that is not what its content type says. */
  trustsContentType?: boolean;
}

export class Events {
  readonly #store: Store;
  readonly #batcher: EventBatcher;
  readonly #maxPayload: number;

  constructor(store: Store, batcher: EventBatcher, maxPayload: number) {
    this.#store = store;
    this.#batcher = batcher;
    this.#maxPayload = maxPayload;
  }

  /** Resolves once the event and its deliveries are on disk. */
  send(input: EventInput): Promise<Receipt> {
    return this.sendOnce(input, {});
  }

  /**
   * Like `send`, for a caller that names its requests. A retry of the request gets the first answer,
   * and any other use of the event's `idempotencyKey` is refused.
   */
  async sendOnce(input: EventInput, options: RequestOptions): Promise<Receipt> {
    const { requestId, trustsContentType } = options;
    const parsed = parse(eventInput, input, { subject: "The event" });
    const event = this.#toNewEvent(parsed);
    if (requestId)
      event.requestId = parse(REQUEST_ID, requestId, { subject: "The idempotency key" });
    if (this.#store.principal.tenant !== null) await this.#assertDestinationsVisible([event]);

    const checked = trustsContentType ? { ...event.payload, contentType: null } : event.payload;
    return this.#batcher.submitOne(event, checkPayload(checked, this.#maxPayload, "The payload"));
  }

  /** Stores all of the events or none, and keeps their order. */
  async sendBatch(inputs: EventInput[]): Promise<Receipt[]> {
    assertBatchSize(inputs);
    const { events: parsed } = parse(eventList, { events: inputs });
    const events = parsed.map((event) => this.#toNewEvent(event));
    if (this.#store.principal.tenant !== null) await this.#assertDestinationsVisible(events);
    return this.#batcher.submit(events, checkPayloads(events, this.#maxPayload));
  }

  async get(id: string): Promise<Event> {
    return this.#store.getEvent(parseId(id));
  }

  /** With `q`, a page may be empty and still have a `nextCursor`. */
  async list(query: z.input<typeof eventQuery> = {}): Promise<EventPage> {
    const store = this.#store;
    const { q: text, preview, limit, cursor, ...filter } = parse(eventQuery, query);
    if (text !== undefined) return searchEvents(store, { text, filter }, { limit, cursor });

    const page = await store.listEvents(filter, { limit, cursor });
    if (!preview) return page;
    const ids = page.data.map(({ id }) => id);
    return { ...page, data: await readPreviewedEvents(store, ids) };
  }

  async payload(id: string): Promise<Payload> {
    const stored = await this.#store.getPayload(parseId(id));
    if (stored.bytes.length > 0) return stored;

    // A payload that is stored in parts is empty in its event's row.
    return { ...stored, bytes: await readParts(this.#store, await this.#store.getEvent(id)) };
  }

  /** Erases the payload and cancels the pending deliveries. The event and its history stay. */
  async erasePayload(id: string): Promise<void> {
    assertOperator(this.#store.principal, "Only the operator can erase a payload.");
    return this.#store.erasePayload(parseId(id));
  }

  /** Sends a stored event to a destination of its tenant that missed it. */
  async deliver(id: string, destinationId: string): Promise<Delivery> {
    return this.#store.routeEvent(parseId(id), parseId(destinationId));
  }

  /** The headers with which a destination would get the event, for delivering it yourself. */
  async sign(id: string, input: EventSigningInput): Promise<SignedEvent> {
    assertOperator(this.#store.principal, "Only the operator can have an event signed.");
    const target = parse(eventSigningInput, input);
    const { event, now } = await this.#store.readEventToSign(parseId(id));

    const isInParts = event.payload.length < event.size;
    const payload = isInParts ? await readParts(this.#store, event) : event.payload;
    return { headers: await runInSteps(firstAttemptHeaders({ ...event, payload }, target, now)) };
  }

  /** Erases matching events with their history, and gives the space back to the disk. */
  async purge(input: PurgeInput): Promise<Purge> {
    const store = this.#store;
    assertOperator(store.principal, "Only the operator can purge events.");
    const { filter, includeUndelivered, dryRun } = parse(purgeInput, input);
    assertOwnFilter(store.principal, filter);
    const startedAt = await store.currentTime();
    function purgeBatch(ids: string[], isFirst: boolean): Promise<Purge> {
      if (dryRun) return store.previewPurge(ids, includeUndelivered);
      return isFirst
        ? store.startPurging(ids, includeUndelivered, filter)
        : store.purgeEvents(ids, includeUndelivered);
    }
    const total: Purge = { events: 0, deliveries: 0, bytes: 0, kept: 0 };

    await forEachBatch(
      (before) => store.findPurgeable(filter, startedAt, before),
      async (ids, isFirst) => {
        const { events, deliveries, bytes, kept } = await purgeBatch(ids, isFirst);
        total.events += events;
        total.deliveries += deliveries;
        total.bytes += bytes;
        total.kept += kept;
      },
    );

    if (!dryRun) await store.shrink(0);
    return total;
  }

  #toNewEvent(input: z.output<typeof eventInput>): NewEvent {
    input.tenant = tenantToWrite(this.#store.principal, input.tenant);
    return toNewEvent(input);
  }

  /** Events of many principals share one transaction, so this is checked before they join it. */
  async #assertDestinationsVisible(events: NewEvent[]): Promise<void> {
    const tenants = new Map(events.map(({ destinationId, tenant }) => [destinationId, tenant]));
    for (const [id, tenant] of tenants) {
      if (id !== null && !(await this.#store.findDestination(id))) throw notInTenant(id, tenant);
    }
  }
}

function* checkPayloads(events: NewEvent[], maxPayload: number): Steps<void> {
  let bytesInStep = 0;
  for (const [index, { payload }] of events.entries()) {
    if (bytesInStep >= BYTES_PER_STEP) {
      bytesInStep = 0;
      yield;
    }
    yield* checkPayload(payload, maxPayload, `events[${index}].body`);
    bytesInStep += Math.max(payload.bytes.length, 1024);
  }
}

/** Call this before validation, so that no time is spent on a batch that will be refused. */
export function assertBatchSize(events: unknown): void {
  if (!Array.isArray(events) || events.length <= MAX_EVENTS_PER_BATCH) return;

  const [given, most] = [events.length, MAX_EVENTS_PER_BATCH].map((n) => n.toLocaleString("en"));
  throw new ReknockError(
    "too_large",
    `The batch has ${given} events, and the limit is ${most}. Split it.`,
  );
}
