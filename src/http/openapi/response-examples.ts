import type { z } from "zod";
import { effectiveSettings } from "../../model/effective-settings.ts";
import { describeRetryPolicy } from "../../model/retry-policy.ts";
import * as names from "./example-names.ts";
import type { OUTPUT_SCHEMAS } from "./schema-names.ts";

type Answers = { [Name in keyof typeof OUTPUT_SCHEMAS]: z.output<(typeof OUTPUT_SCHEMAS)[Name]> };

const { TENANT: tenant, EVENT_TYPE: eventType, DESTINATION_ID: destinationId } = names;

const createdAt = "2026-03-02T09:30:00.000Z";
const finishedAt = "2026-03-02T09:30:00.084Z";
const eventId = "evt_1jimu4ee07c8aaf2es7";
const secret = "whsec_YW4gZXhhbXBsZSwgYW5kIG5vdCBhIHNlY3JldA==";
const url = `${names.RECEIVER}/hooks`;

const health: Answers["DestinationHealth"] = {
  state: "healthy",
  breaker: "closed",
  heldUntil: null,
  failingSince: null,
  lastSuccessAt: finishedAt,
  lastFailure: null,
  backlog: 0,
};

const apiKey: Answers["ApiKey"] = {
  id: "key_1jimu4ee000f3a81c6d20b597e4a1c8",
  name: names.DESCRIPTION,
  scope: "send",
  tenant,
  hint: "0000",
  createdAt,
  expiresAt: null,
  lastUsedAt: null,
  revokedAt: null,
};

const destination: Answers["Destination"] = {
  id: destinationId,
  url,
  tenant,
  alias: null,
  description: names.DESCRIPTION,
  metadata: {},
  sources: ["api"],
  eventTypes: ["example.order.*"],
  channels: [],
  filter: null,
  headers: {},
  transform: null,
  signing: null,
  auth: null,
  tls: null,
  ...effectiveSettings({}),
  status: "active",
  health,
  createdAt,
  updatedAt: createdAt,
};

const event: Answers["Event"] = {
  id: eventId,
  tenant,
  source: "api",
  type: eventType,
  contentType: "application/json",
  contentEncoding: null,
  orderingKey: "order-1042",
  idempotencyKey: null,
  channels: [],
  query: null,
  size: 47,
  payloadExpiresAt: null,
  payloadErased: false,
  deliveries: 1,
  unrouted: false,
  createdAt,
};

const delivery: Answers["Delivery"] = {
  id: "dlv_1jimu4ee07dk3w9q1zx",
  eventId,
  eventType,
  destinationId,
  tenant,
  status: "succeeded",
  reason: null,
  attemptCount: 1,
  lastStatusCode: 200,
  nextAttemptAt: null,
  createdAt,
  finishedAt,
};

const attempt: Answers["Attempt"] = {
  number: 1,
  startedAt: createdAt,
  durationMs: 84,
  statusCode: 200,
  error: null,
  request: { url, headers: { "content-type": "application/json", "webhook-id": eventId } },
  responseHeaders: { "content-type": "text/plain" },
  responseBody: "OK",
  responseTruncated: null,
  decision: "The receiver answered 200 OK, so the delivery succeeded.",
};

const portalLink: Answers["PortalLink"] = {
  id: "lnk_1jimu4ee000e28f5a90c4d7b1636a0d",
  tenant,
  expiresAt: "2026-03-02T10:30:00.000Z",
  createdAt,
};
const token = `rkp_${"0123456789abcdef".repeat(3)}`;

const purge: Answers["Purge"] = { events: 120, deliveries: 120, bytes: 5640, kept: 2 };

/** One example of each schema that a route answers with. A list's example is made from its item's. */
export const RESPONSE_EXAMPLES: Partial<Answers> = {
  Event: event,
  ListedEvent: event,
  Receipt: { id: eventId, deliveries: 1 },
  Purge: purge,

  Destination: destination,
  CreatedDestination: { ...destination, secret },
  Secret: { secret },
  SettingsLayers: { own: { limits: { perSecond: 10 } }, defaults: {} },
  Preview: { matches: true, body: '{"text":"Order 1042 was paid"}', error: null },
  RetryPolicy: describeRetryPolicy(effectiveSettings({ retry: { schedule: ["1m", "10m"] } })),
  Transition: {
    id: "trn_1jimu4ee0005d3c80b7f19e264a7c95",
    destinationId,
    type: "paused",
    message: "Paused on request.",
    at: createdAt,
  },
  LaneReport: {
    ...health,
    message: "Deliveries go out as they come.",
    troubledSince: null,
    trouble: null,
    outageSince: null,
    nextProbeAt: null,
    disablesAt: null,
    pausedBy: null,
    window: 64,
    pace: null,
    inFlight: 0,
  },

  Delivery: delivery,
  DeliveryDetail: { ...delivery, waitingFor: null, attempts: [attempt], actions: [] },
  Cause: { destinationId, reason: "rejected", lastStatusCode: 404, count: 30 },
  Total: { total: 30 },
  Replay: {
    id: "rpl_1jimu4ee000b6e14f92d07a358c1e40",
    kind: "replay",
    status: "running",
    filter: { tenant, status: "dead" },
    perSecond: 1,
    total: 30,
    replayed: 12,
    skipped: 0,
    skippedBy: {},
    outcomes: { succeeded: 11, pending: 1, dead: 0 },
    pendingBy: {},
    error: null,
    createdAt,
    finishedAt: null,
  },
  Job: {
    id: "job_1jimu4ee00038a7d0c51e96b4f2d817",
    kind: "purge",
    status: "done",
    filter: { tenant },
    includeUndelivered: false,
    dryRun: false,
    result: purge,
    error: null,
    createdAt,
    finishedAt,
  },

  SignedEvent: {
    headers: {
      "content-type": "application/json",
      "webhook-id": event.id,
      "webhook-timestamp": "1896080400",
      "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
      "reknock-event-type": eventType,
    },
  },

  Source: {
    id: names.SOURCE_ID,
    url: `https://hooks.example.com/in/${names.SOURCE_ID}`,
    name: "Repository",
    provider: "github",
    tenant,
    tolerance: "5m",
    hmac: null,
    token: null,
    verifyToken: null,
    idPath: null,
    typePath: null,
    limits: { perSecond: null },
    refusals: { count: 0, lastCause: null, lastAt: null },
    health: { state: "healthy", refusingSince: null },
    createdAt,
    updatedAt: createdAt,
  },
  PortalLink: portalLink,
  CreatedPortalLink: { ...portalLink, url: `https://hooks.example.com/#token=${token}`, token },

  EventType: {
    name: eventType,
    description: "An order was paid in full.",
    schema: { type: "object", required: ["order"] },
    example: '{"order":1042}',
    archived: false,
    metadata: {},
    createdAt,
    updatedAt: createdAt,
  },
  Tenant: {
    name: tenant,
    alias: null,
    displayName: "Example Shop",
    metadata: { plan: "pro" },
    limits: { eventsPerSecond: 100, destinations: 20, concurrency: null },
    retention: null,
    status: "active",
    usage: { destinations: 2, backlog: 0, deadLetters: 30 },
    health: { failing: 1, degraded: 0 },
    createdAt,
    updatedAt: createdAt,
  },
  Erasure: { name: tenant, status: "erasing" },
  ApiKey: apiKey,
  CreatedKey: { ...apiKey, key: `rk_${"0".repeat(48)}` },
  AuditEntry: {
    id: "aud_1jimu4ee0007d52e90b1a6c38f47e21",
    at: createdAt,
    actor: { kind: "key", id: apiKey.id, name: "deploys" },
    action: "destination.update",
    resourceId: destinationId,
    tenant,
    changes: { url: { from: `${names.RECEIVER}/old`, to: url } },
  },

  Status: {
    backlog: 0,
    oldestDueAt: null,
    deadLetters: {
      exhausted: 0,
      expired: 0,
      rejected: 30,
      gone: 0,
      disabled: 0,
      blocked: 0,
      expression: 0,
    },
    destinations: {
      total: 2,
      paused: 0,
      disabled: 0,
      openBreakers: 0,
      failing: 1,
      degraded: 0,
      retrying: 0,
    },
    sources: { refusing: 0, unrouted: 0 },
    outbox: { setAside: 0, lastProblem: null },
    mismatchedDefaults: [],
    keyRotation: null,
    time: createdAt,
  },
  Counts: { data: [{ at: createdAt, succeeded: 118, retried: 3, dead: 0 }] },
  Caller: { scope: "portal", tenant, expiresAt: portalLink.expiresAt },
  Problem: {
    type: "about:blank",
    title: "Not Found",
    status: 404,
    code: "not_found",
    detail: `There is no destination "${destinationId}". Check the id.`,
  },
};
