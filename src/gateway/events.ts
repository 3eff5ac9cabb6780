import type { z } from "zod";
import type { Delivery } from "../model/delivery.ts";
import { ReknockError } from "../model/errors.ts";
import {
  type Event,
  type EventInput,
  eventInput,
  eventList,
  eventQuery,
  MOST_EVENTS_PER_BATCH,
  type Payload,
  type Receipt,
} from "../model/event.ts";
import type { Page } from "../model/page.ts";
import type { Purge, PurgeInput } from "../model/purge.ts";
import { parse, parseId } from "../model/validation.ts";
import type { Store } from "../store/store.ts";
import type { Intake } from "./intake.ts";
import { toNewEvent } from "./new-event.ts";
import { purge } from "./purge.ts";

export class Events {
  readonly #store: Store;
  readonly #intake: Intake;
  readonly #maxPayload: number;

  constructor(store: Store, intake: Intake, maxPayload: number) {
    this.#store = store;
    this.#intake = intake;
    this.#maxPayload = maxPayload;
  }

  /** Resolves once the event and its deliveries are on disk. */
  async send(input: EventInput): Promise<Receipt> {
    const parsed = parse(eventInput, input, { subject: "The event" });
    return this.#intake.submitOne(toNewEvent(parsed, this.#maxPayload, "The payload"));
  }

  /** Stores all of the events or none, and keeps their order. */
  async sendBatch(inputs: EventInput[]): Promise<Receipt[]> {
    assertBatchSize(inputs);
    const { events } = parse(eventList, { events: inputs });
    return this.#intake.submit(
      events.map((event, index) => toNewEvent(event, this.#maxPayload, `events[${index}].body`)),
    );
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
  purge(input: PurgeInput): Promise<Purge> {
    return purge(this.#store, input);
  }
}

/** Comes before validation, so that no time is spent on a batch that will be refused. */
export function assertBatchSize(events: unknown): void {
  if (!Array.isArray(events) || events.length <= MOST_EVENTS_PER_BATCH) return;

  const [given, most] = [events.length, MOST_EVENTS_PER_BATCH].map((n) => n.toLocaleString("en"));
  throw new ReknockError(
    "too_large",
    `The batch has ${given} events, and the limit is ${most}. Split it.`,
  );
}
