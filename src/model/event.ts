import { z } from "zod";
import {
  anyId,
  booleanOrText,
  channels,
  contentHeader,
  duration,
  eventType,
  instant,
  line,
  tenant,
  timestamp,
} from "./fields.ts";
import type { Outline } from "./json/outline.ts";
import { pageFields, pageOf } from "./page.ts";

export const MAX_EVENTS_PER_BATCH = 1000;

const orderingKey = line(255).describe("Events that share it reach a destination one at a time.");
const idempotencyKey = line(255).describe("A repeat within the tenant gets the first answer.");

const routingFields = z.strictObject({
  type: eventType,
  tenant: tenant.optional(),
  orderingKey: orderingKey.optional(),
  destinationId: anyId.optional().describe("Send to this one only, whatever it subscribes to."),
  channels: channels.optional().describe("A destination with channels needs one of these."),
  payloadRetention: duration("1s", "36500d")
    .optional()
    .describe("Erase the payload after this long, if the event is still stored."),
});

export const sendQuery = routingFields.extend({
  channels: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe("Up to 10, separated by commas. A destination with channels needs one of these."),
});

/** The channels of a query string, which may have commas, repeat the parameter, or both. */
export function splitChannels(given: string | string[] | undefined): string[] | undefined {
  return given === undefined
    ? undefined
    : String(given)
        .split(",")
        .filter((name) => name.trim());
}

const NOT_TEXT = "must be the payload as text; serialise JSON first, with JSON.stringify";

const bytesBody = z.custom<Uint8Array>((value) => value instanceof Uint8Array);

const textBody = z
  .string({ error: NOT_TEXT })
  .refine((text) => text.isWellFormed(), "has half a surrogate pair, which UTF-8 cannot hold");

const traceFields = {
  traceparent: z.string().optional().describe("W3C Trace Context. A malformed one is ignored."),
  tracestate: z.string().optional(),
};

export const eventInput = routingFields.extend({
  // Bytes come first because every HTTP request has them, and a failed branch is slow.
  body: z.union([bytesBody, textBody], {
    error: "must be text or bytes; serialise JSON first, with JSON.stringify",
  }),
  contentType: contentHeader.nullable().default("application/json"),
  contentEncoding: contentHeader.optional(),
  idempotencyKey: idempotencyKey.optional(),
  ...traceFields,
});

export const eventList = z.object({ events: z.array(eventInput).min(1) });

const batchEvent = routingFields.extend({
  body: textBody,
  contentType: contentHeader.optional().describe("JSON when left out."),
  idempotencyKey: idempotencyKey.optional(),
  ...traceFields,
});

/** A batch as JSON, which can carry only text. */
export const batchInput = z.strictObject({
  events: z.array(batchEvent).min(1).meta({ maxItems: MAX_EVENTS_PER_BATCH }),
});

/** What is built of a batch's JSON. */
export const BATCH_OUTLINE: Outline = {
  fields: {
    events: {
      items: {
        max: MAX_EVENTS_PER_BATCH,
        each: {
          fields: {
            ...Object.fromEntries(Object.keys(batchEvent.shape).map((name) => [name, {}])),
            body: { mayBeBytes: true },
            channels: { items: { max: 11, each: {} } },
          },
        },
      },
    },
  },
};

/** `batchInput` as `BATCH_OUTLINE` builds it, with a long body as bytes. */
export const outlinedBatchInput = z.strictObject({
  events: z
    .array(batchEvent.extend({ body: z.union([textBody, bytesBody], { error: NOT_TEXT }) }))
    .min(1),
});

export const routingInput = z.strictObject({ destinationId: anyId });

export const eventFilter = z
  .strictObject({
    tenant,
    source: anyId,
    type: eventType,
    idempotencyKey,
    unrouted: booleanOrText.describe("Events that matched no destination."),
    since: instant.describe("Inclusive."),
    until: instant.describe("Exclusive."),
  })
  .partial();

export const eventQuery = eventFilter.extend({
  q: line(500)
    .optional()
    .describe(
      "An event's id, idempotency key, ordering key or provider's id, or text in its payload. " +
        "Case matters. Follow `nextCursor` until it is null, even if `data` is empty.",
    ),
  preview: booleanOrText.optional().describe("Add `preview` and `outcomes`, as `q` does."),
  ...pageFields,
});

export const receiptSchema = z.object({
  id: anyId,
  deliveries: z.int().describe("How many destinations it goes to."),
});

export const eventSchema = z.object({
  id: anyId,
  tenant,
  source: z.string(),
  type: z.string(),
  contentType: z.string().nullable(),
  contentEncoding: z.string().nullable(),
  orderingKey: z.string().nullable(),
  idempotencyKey: z.string().nullable().describe("For an inbound event, the provider's id."),
  channels: z.array(z.string()),
  query: z.string().nullable().describe("The query string that an inbound event came with."),
  size: z.int().describe("Of the payload, in bytes."),
  payloadExpiresAt: timestamp.nullable().describe("When its `payloadRetention` ends."),
  payloadErased: z.boolean().describe("If so, its size is 0 and it cannot be sent again."),
  deliveries: z.int(),
  unrouted: z.boolean(),
  createdAt: timestamp,
});

const listedEventSchema = eventSchema.extend({
  preview: z
    .string()
    .nullable()
    .optional()
    .describe("The payload's start, or the text around `q`. Null if it is binary or large."),
  outcomes: z
    .object({ succeeded: z.int(), pending: z.int(), dead: z.int(), cancelled: z.int() })
    .optional()
    .describe("Its deliveries, counted by status."),
});

export const eventPageSchema = pageOf(listedEventSchema).extend({
  searchedUntil: timestamp
    .nullable()
    .optional()
    .describe("With `q`: payloads older than this are still to be searched. Null at the end."),
});

export type EventFilter = z.output<typeof eventFilter>;
export type ListedEvent = z.output<typeof listedEventSchema>;
export type EventPage = z.output<typeof eventPageSchema>;
export type EventInput = z.input<typeof eventInput>;
export type BatchEvent = z.input<typeof batchInput>["events"][number];
export type Receipt = z.output<typeof receiptSchema>;
export type Event = z.output<typeof eventSchema>;

export interface Payload {
  bytes: Uint8Array;
  contentType: string | null;
  contentEncoding: string | null;
}

/** A validated event that is about to be stored. */
export interface NewEvent {
  tenant: string;
  source: string;
  type: string;
  payload: Payload;
  orderingKey: string | null;
  destinationId: string | null;
  idempotencyKey: string | null;
  channels?: string[];
  payloadRetentionMs?: number;
  /** See `trace-context.ts`. */
  trace?: string;
  /**
   * Names the request, so that a retry of it gets the first answer. Any other request with the same
   * `idempotencyKey` is then refused, even if it is for an equal event.
   */
  requestId?: string;
  /** The rest of the request that a provider made. */
  inbound?: {
    headers: Record<string, string>;
    query: string | null;
    /** A header within whose value the provider's event id is unique. */
    idScopeHeader?: string;
    /** The source's limit, if it has one. */
    perSecond?: number;
  };
  /** Set once a large payload has been stored in parts. `payload.bytes` is then empty. */
  largePayload?: { id: string; size: number; fingerprint: string };
}
