import { z } from "zod";
import { ERROR_KINDS, TRUNCATIONS } from "../policy/classification.ts";
import { DEAD_REASONS } from "../policy/decision.ts";
import { anyId, dryRun, eventType, instant, integerOrText, tenant, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";

const status = z.enum(["pending", "succeeded", "dead", "cancelled"]);
const reason = z.enum(DEAD_REASONS);

export const deliveryFilter = z
  .strictObject({
    tenant,
    destinationId: anyId,
    eventId: anyId,
    eventType,
    status,
    reason,
    lastStatusCode: z
      .union([integerOrText(100, 999), z.literal("none"), z.null()], {
        error: 'must be a status from 100 to 999, or "none" for no answer',
      })
      .describe("`none` or null where no answer came."),
    since: instant.describe("Inclusive; of `finishedAt` when set, otherwise of `createdAt`."),
    until: instant.describe("Exclusive; of the same time as `since`."),
  })
  .partial();

export const deliveryQuery = deliveryFilter.extend(pageFields);

export const bulkFilter = deliveryFilter.extend({
  ids: z.array(anyId).min(1).max(1000).optional().describe("Only these deliveries."),
});

export const bulkCancelInput = z.strictObject({
  filter: bulkFilter.extend({
    status: z
      .enum(["dead", "pending"], { error: "must be dead, to discard, or pending, to cancel" })
      .default("dead"),
  }),
  dryRun,
});

export const responsesQuery = z.strictObject({
  attempt: integerOrText(1, 1_000_000_000).optional().describe("Only the attempt of this number."),
});

export const totalSchema = z.object({ total: z.int() });

export const causeSchema = z.object({
  destinationId: anyId,
  reason,
  lastStatusCode: z.int().nullable(),
  count: z.int(),
});

export const deliverySchema = z.object({
  id: anyId,
  eventId: anyId,
  eventType: z.string(),
  destinationId: anyId,
  tenant,
  status,
  reason: reason.nullable().describe("Why it is dead. The list may grow."),
  attemptCount: z.int(),
  lastStatusCode: z.int().nullable(),
  nextAttemptAt: timestamp.nullable().describe("When it is due. Its lane may make it wait longer."),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});

const attemptSchema = z.object({
  number: z.int(),
  startedAt: timestamp,
  durationMs: z.int(),
  statusCode: z.int().nullable(),
  error: z.object({ kind: z.enum(ERROR_KINDS), message: z.string() }).nullable(),
  request: z
    .object({
      url: z.string(),
      headers: z.record(z.string(), z.string()),
      body: z
        .string()
        .nullable()
        .optional()
        .describe(
          "Set if a transform made it. Null if it is over 64 KB, or that has changed since.",
        ),
    })
    .nullable()
    .describe(
      "As it was sent, with secrets masked. Null if an expression failed, no OAuth2 token could be fetched, or an older version made the attempt.",
    ),
  responseHeaders: z.record(z.string(), z.string()).nullable(),
  responseBody: z.string().nullable().describe("The first 8 KB."),
  responseTruncated: z
    .enum(TRUNCATIONS)
    .nullable()
    .describe("Why `responseBody` is not, or may not be, the whole of the response's body."),
  decision: z.string().describe("What the gateway did next, and why."),
});

const actionSchema = z.object({
  type: z
    .enum(["replay", "retry", "cancel", "discard", "send"])
    .describe("`send` made the delivery, for an event that was already stored."),
  at: timestamp,
  actor: z.enum(["operator", "portal"]),
  scope: z
    .enum(["delivery", "bulk", "destination"])
    .describe("What was acted on: this delivery, a filter's matches, or its whole destination."),
  replayId: anyId.nullable().describe("The bulk replay or backfill that did it."),
});

const waitingSchema = z.object({
  kind: z.enum([
    "response",
    "paused",
    "ordering",
    "breaker",
    "hold",
    "retry-after",
    "backoff",
    "replay",
    "turn",
  ]),
  until: timestamp.nullable(),
  message: z.string(),
});

export const deliveryDetailSchema = deliverySchema.extend({
  waitingFor: waitingSchema.nullable().describe("Set while it is pending."),
  attempts: z.array(attemptSchema).describe("Oldest first."),
  actions: z.array(actionSchema).describe("What callers did to it, oldest first."),
});

export type DeliveryStatus = z.output<typeof status>;
export type DeliveryFilter = z.input<typeof deliveryFilter>;
export type BulkFilter = z.output<typeof bulkFilter>;
export type BulkCancelInput = z.input<typeof bulkCancelInput>;
export type Total = z.output<typeof totalSchema>;
export type Cause = z.output<typeof causeSchema>;
export type Delivery = z.output<typeof deliverySchema>;
export type DeliveryDetail = z.output<typeof deliveryDetailSchema>;
export type Attempt = z.output<typeof attemptSchema>;
export type DeliveryAction = z.output<typeof actionSchema>;
export type Waiting = z.output<typeof waitingSchema>;
