import type { z } from "zod";
import type { Delivery } from "../model/delivery.ts";
import { ReknockError } from "../model/errors.ts";
import type { NewEvent } from "../model/event.ts";
import {
  type Event,
  type EventInput,
  eventInput,
  eventList,
  eventQuery,
  MAX_EVENTS_PER_BATCH,
  type Payload,
  type Receipt,
} from "../model/event.ts";
import { toNewEvent } from "../model/new-event.ts";
import type { Page } from "../model/page.ts";
import type { Purge, PurgeInput } from "../model/purge.ts";
import { purgeInput } from "../model/purge.ts";
import { parse, parseId } from "../model/validation.ts";
import { assertOperator, tenantToWrite } from "../operations/access/confinement.ts";
import { notInTenant } from "../operations/ingest/routing.ts";
import type { Store } from "../operations/store.ts";
import type { EventBatcher } from "./event-batcher.ts";
import { forEachBatch } from "./for-each-batch.ts";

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
  async send(input: EventInput): Promise<Receipt> {
    const parsed = parse(eventInput, input, { subject: "The event" });
    const event = this.#toNewEvent(parsed, "The payload");
    if (this.#store.principal.tenant !== null) await this.#assertDestinationsVisible([event]);
    return this.#batcher.submitOne(event);
  }

  /** Stores all of the events or none, and keeps their order. */
  async sendBatch(inputs: EventInput[]): Promise<Receipt[]> {
    assertBatchSize(inputs);
    const { events: parsed } = parse(eventList, { events: inputs });
    const events = parsed.map((event, index) => this.#toNewEvent(event, `events[${index}].body`));
    if (this.#store.principal.tenant !== null) await this.#assertDestinationsVisible(events);
    return this.#batcher.submit(events);
  }

  async get(id: string): Promise<Event> {
    return this.#store.getEvent(parseId(id));
  }

  async list(query: z.input<typeof eventQuery> = {}): Promise<Page<Event>> {
    return this.#store.listEvents(parse(eventQuery, query));
  }

  async payload(id: string): Promise<Payload> {
    return this.#store.getPayload(parseId(id));
  }

  /** Sends a stored event to a destination of its tenant that missed it. */
  async deliver(id: string, destinationId: string): Promise<Delivery> {
    return this.#store.routeEvent(parseId(id), parseId(destinationId));
  }

  /** Erases matching events with their history, and gives the space back to the disk. */
  async purge(input: PurgeInput): Promise<Purge> {
    const store = this.#store;
    assertOperator(store.principal, "Only the operator can purge events.");
    const { filter, includeUndelivered, dryRun } = parse(purgeInput, input);
    const startedAt = await store.currentTime();
    const purgeBatch = dryRun ? store.previewPurge : store.purgeEvents;
    const total: Purge = { events: 0, deliveries: 0, bytes: 0, kept: 0 };

    await forEachBatch(
      (before) => store.findPurgeable(filter, startedAt, before),
      async (ids) => {
        const { events, deliveries, bytes, kept } = await purgeBatch(ids, includeUndelivered);
        total.events += events;
        total.deliveries += deliveries;
        total.bytes += bytes;
        total.kept += kept;
      },
    );

    if (!dryRun) await store.shrink(0);
    return total;
  }

  #toNewEvent(input: z.output<typeof eventInput>, subject: string): NewEvent {
    input.tenant = tenantToWrite(this.#store.principal, input.tenant);
    return toNewEvent(input, this.#maxPayload, subject);
  }

  /** Events of many principals share one transaction, so this is checked before they join it. */
  async #assertDestinationsVisible(events: NewEvent[]): Promise<void> {
    const tenants = new Map(events.map(({ destinationId, tenant }) => [destinationId, tenant]));
    for (const [id, tenant] of tenants) {
      if (id !== null && !(await this.#store.findDestination(id))) throw notInTenant(id, tenant);
    }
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
