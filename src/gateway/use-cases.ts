import type { EventTypeInput } from "../model/event-type.ts";
import type { IdempotencyOptions } from "../model/idempotency.ts";
import type { TenantInput } from "../model/tenant.ts";
import type { Store } from "../operations/store.ts";
import { AuditLog } from "./audit-log.ts";
import { Deliveries } from "./deliveries.ts";
import { Destinations } from "./destinations/destinations.ts";
import type { EventBatcher } from "./event-batcher.ts";
import { createEventType, EventTypes, putEventType } from "./event-types.ts";
import { Events } from "./events.ts";
import { Expressions } from "./expressions.ts";
import type { InboundWebhooks } from "./inbound-webhooks.ts";
import { Jobs } from "./jobs.ts";
import { Keys } from "./keys.ts";
import { listingsOf } from "./listings.ts";
import type { Configuration } from "./options.ts";
import { PortalLinks } from "./portal-links.ts";
import { Replays } from "./replays.ts";
import { Reports } from "./reports.ts";
import { Sources } from "./sources.ts";
import { createTenant, putTenant, Tenants } from "./tenants.ts";

/**
 * The use cases that a tenant's portal has, as one principal may see and use them. The methods
 * that are left out serve the Svix API alone.
 */
export interface UseCases {
  destinations: Omit<Destinations, "createWithRetry" | "headers" | "testOnce">;
  events: Omit<Events, "sendOnce">;
  deliveries: Deliveries;
  replays: Replays;
  reports: Reports;
  eventTypes: EventTypes;
  expressions: Expressions;
}

/** The parts of a process that the use cases of all principals share. */
export interface SharedParts {
  configuration: Configuration;
  batcher: EventBatcher;
  inboundWebhooks: InboundWebhooks;
  wakeBulkWork(): void;
}

export type AllUseCases = ReturnType<typeof useCasesOf>;

/** Every use case, acting as the store's principal. */
export function useCasesOf(store: Store, shared: SharedParts) {
  const { configuration, batcher, inboundWebhooks, wakeBulkWork } = shared;
  const events = new Events(store, batcher, configuration.maxPayload);
  return {
    destinations: new Destinations(store, events, configuration),
    events,
    deliveries: new Deliveries(store),
    replays: new Replays(store),
    reports: new Reports(store),
    eventTypes: new EventTypes(store),
    expressions: new Expressions(store),
    tenants: new Tenants(store, wakeBulkWork),
    keys: new Keys(store),
    auditLog: new AuditLog(store),
    sources: new Sources(store, inboundWebhooks),
    portalLinks: new PortalLinks(store),
    jobs: new Jobs(store, wakeBulkWork),
    listings: listingsOf(store, configuration),
    // Unlike `put`, these two also say whether they created, which decides the HTTP status.
    putTenant: (name: string, input: TenantInput) => putTenant(store, name, input),
    putEventType: (name: string, input: EventTypeInput) => putEventType(store, name, input),
    createTenant: (
      name: string,
      input: TenantInput,
      options: IdempotencyOptions,
      request: unknown,
    ) => createTenant(store, name, input, options, request),
    createEventType: (name: string, input: EventTypeInput, options: IdempotencyOptions) =>
      createEventType(store, name, input, options),
  };
}

export function portalPartOf(all: AllUseCases): UseCases {
  const { destinations, events, deliveries, replays, reports, eventTypes, expressions } = all;
  return { destinations, events, deliveries, replays, reports, eventTypes, expressions };
}
