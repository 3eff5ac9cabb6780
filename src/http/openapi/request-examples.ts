import * as names from "./example-names.ts";
import type { Audience } from "./types.ts";

export interface RequestExample {
  query?: Record<string, string | number | boolean>;
  /** By the title under which the reference lists each. */
  bodies?: Record<string, object>;
}

const { TENANT: tenant, EVENT_TYPE: type } = names;

const FIRST_PAGE = { query: { limit: 10 } };
const ORDER = { order: 1042, total: "59.00", currency: "EUR" };
const DESTINATION = {
  url: `${names.RECEIVER}/hooks`,
  description: names.DESCRIPTION,
  eventTypes: ["example.order.*"],
};

const FOR_OPERATORS: Record<string, RequestExample> = {
  sendEvent: { query: { type, tenant }, bodies: { "An order": ORDER } },
  sendBatch: {
    bodies: {
      "JSON and CSV": {
        events: [
          { type, tenant, body: JSON.stringify(ORDER), orderingKey: "order-1042" },
          { type, tenant, body: "order,total\n1043,12.50\n", contentType: "text/csv" },
        ],
      },
    },
  },
  listEvents: { query: { q: "1042", limit: 10 } },
  signEvent: {
    bodies: {
      "For a handler of your own": {
        url: "https://laptop.invalid/hooks",
        secret: "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
      },
    },
  },
  deliverEvent: {
    bodies: {
      'To the one made by "Create or replace a destination"': {
        destinationId: names.PUT_DESTINATION_ID,
      },
    },
  },
  purgeEvents: { bodies: { "Count a tenant's events": { filter: { tenant }, dryRun: true } } },

  createDestination: {
    bodies: {
      "With the default policy": { id: names.DESTINATION_ID, tenant, ...DESTINATION },
      "With a header, fixed waits and a rate limit": {
        tenant,
        ...DESTINATION,
        headers: { "X-Shop": "berlin" },
        retry: { schedule: ["1m", "10m", "1h"] },
        limits: { perSecond: 20 },
      },
    },
  },
  listDestinations: FIRST_PAGE,
  putDestination: {
    bodies: {
      "An archive of refunds": {
        tenant,
        url: `${names.RECEIVER}/archive`,
        eventTypes: ["example.refund.*"],
      },
    },
  },
  updateDestination: {
    bodies: {
      "Set a rate limit": { limits: { perSecond: 10 } },
      "Remove a header, and restore the default timeout": {
        headers: { "X-Shop": null },
        timeout: null,
      },
    },
  },
  rotateSecret: { bodies: { "Sign with both for an hour": { overlap: "1h" } } },
  testDestination: { bodies: { "The gateway's own test event": {} } },
  previewExpressions: {
    bodies: {
      "A message about a paid order": {
        filter: "body.order > 1000",
        transform: { body: "{'text': 'Order ' + string(body.order) + ' was paid'}" },
        body: ORDER,
      },
    },
  },
  listTransitions: FIRST_PAGE,
  getDestinationCounts: { query: { step: "10m" } },
  getRetryPolicy: { query: { format: "json" } },

  listDeliveries: FIRST_PAGE,
  eraseResponses: { query: { attempt: 1 } },
  summariseDeadLetters: { query: { since: "2025-01-01" } },
  cancelDeliveries: {
    bodies: { "Count a tenant's dead letters": { filter: { tenant }, dryRun: true } },
  },
  createReplay: {
    bodies: {
      "A tenant's dead letters": { filter: { tenant }, perSecond: 1 },
      "Only count them": { filter: { tenant }, dryRun: true },
    },
  },
  backfillDestination: {
    bodies: {
      "Count what it missed": { since: "2026-01-01T00:00:00Z", dryRun: true },
      "Send what it missed": { since: "2026-01-01T00:00:00Z", perSecond: 10 },
    },
  },
  listReplays: FIRST_PAGE,
  createJob: {
    bodies: {
      "Erase a tenant's delivered events": { kind: "purge", filter: { tenant } },
      "Count its pending deliveries": {
        kind: "cancel",
        filter: { tenant, status: "pending" },
        dryRun: true,
      },
    },
  },
  listJobs: FIRST_PAGE,

  createSource: {
    bodies: {
      GitHub: {
        id: names.SOURCE_ID,
        tenant,
        name: "Repository",
        provider: "github",
        secret: "the secret that GitHub was given",
      },
    },
  },
  listSources: FIRST_PAGE,
  putSource: {
    bodies: { "A sender that signs nothing": { tenant, name: "Till", provider: "none" } },
  },
  updateSource: { bodies: { Rename: { name: "Main repository" } } },
  rotateSourceSecret: {
    bodies: { "Accept both for an hour": { secret: "the new secret", overlap: "1h" } },
  },
  receiveFromProvider: { bodies: { "An order": ORDER } },

  listEventTypes: FIRST_PAGE,
  putEventType: {
    bodies: {
      "With a schema and an example": {
        description: "An order was paid in full.",
        schema: { type: "object", required: ["order"] },
        example: JSON.stringify(ORDER),
      },
    },
  },

  listTenants: FIRST_PAGE,
  putTenant: {
    bodies: {
      "With limits": {
        displayName: "Example Shop",
        limits: { eventsPerSecond: 100, destinations: 20 },
      },
    },
  },
  updateTenant: { bodies: { "Keep its history for a week": { retention: "7d" } } },
  createKey: {
    bodies: {
      "To send for one tenant": { name: names.DESCRIPTION, scope: "send", tenant, expiresIn: "1h" },
    },
  },
  listKeys: FIRST_PAGE,
  listAuditEntries: FIRST_PAGE,

  createPortalLink: { bodies: { "For an hour": { tenant, expiresIn: "1h" } } },
  listPortalLinks: FIRST_PAGE,
  getCounts: { query: { step: "10m" } },
};

const TEST_EVENTS = { eventType: names.TEST_EVENT_TYPE };

/** In place of the examples that name a tenant, or set what only the operator may. */
const FOR_PORTALS: Record<string, RequestExample> = {
  createDestination: { bodies: { "For orders": DESTINATION } },
  updateDestination: {
    bodies: {
      "Add a header": { headers: { "X-Shop": "berlin" } },
      "Remove it": { headers: { "X-Shop": null } },
    },
  },
  createReplay: {
    bodies: {
      "Test events that failed": { filter: TEST_EVENTS, perSecond: 1 },
      "Only count them": { filter: TEST_EVENTS, dryRun: true },
    },
  },
};

/** By `operationId`. A test sends each, and fails if a route that takes input has none. */
export function requestExamples(audience: Audience): Record<string, RequestExample> {
  return audience === "portal" ? { ...FOR_OPERATORS, ...FOR_PORTALS } : FOR_OPERATORS;
}
