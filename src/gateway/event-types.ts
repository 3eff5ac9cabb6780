import type { EventType, EventTypeInput, EventTypeQuery } from "../model/event-type.ts";
import { eventTypeInput, eventTypeQuery } from "../model/event-type.ts";
import { eventType } from "../model/fields.ts";
import { type IdempotencyOptions, toRequestKey } from "../model/idempotency.ts";
import type { Page } from "../model/page.ts";
import { parse } from "../model/validation.ts";
import { assertUnconfined } from "../operations/access/confinement.ts";
import type { Store } from "../operations/store.ts";

const SHARED = "All tenants share the catalogue, so only the operator can change it.";

/** The catalogue only documents. An event of a type that is not in it is still accepted. */
export class EventTypes {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async get(name: string): Promise<EventType> {
    return this.#store.getEventType(parseName(name));
  }

  /** In the order of their names. */
  async list(query: EventTypeQuery = {}): Promise<Page<EventType>> {
    return this.#store.listEventTypes(parse(eventTypeQuery, query));
  }

  /** Creates or replaces. */
  async put(name: string, input: EventTypeInput = {}): Promise<EventType> {
    return (await putEventType(this.#store, name, input)).eventType;
  }

  /** Destinations that subscribe to the type go on getting its events. */
  async delete(name: string): Promise<void> {
    assertUnconfined(this.#store.principal, SHARED);
    return this.#store.deleteEventType(parseName(name));
  }
}

export async function putEventType(store: Store, name: string, input: EventTypeInput) {
  const fields = parseFields(store, input);
  return store.putEventType(parseName(name), fields);
}

/** Refuses a name that is in the catalogue, unless it is archived. */
export async function createEventType(
  store: Store,
  name: string,
  input: EventTypeInput,
  options: IdempotencyOptions,
): Promise<EventType> {
  const fields = parseFields(store, input);
  const scope = { action: "event-type.create", tenant: null, subject: name } as const;
  return store.createEventType(parseName(name), fields, toRequestKey(options, scope, fields));
}

function parseFields(store: Store, input: EventTypeInput) {
  assertUnconfined(store.principal, SHARED);
  const {
    description = "",
    schema = null,
    example = null,
    archived = false,
    metadata,
  } = parse(eventTypeInput, input);
  return { description, schema, example, archived, metadata };
}

function parseName(name: unknown): string {
  return parse(eventType, name, { subject: "name" });
}
