import type { BatchEvent, EventInput, Receipt } from "../model/event.ts";
import { decodeTrace, encodeTrace } from "../model/trace-context.ts";
import { notOneValue } from "./query-string.ts";
import { newIdempotencyKey, withRetries } from "./retries.ts";
import type { Transport } from "./transport.ts";

/**
 * The client's `send` and `sendBatch`, with retries. Every event gets an idempotency key, so a
 * retry after a lost response creates no duplicate.
 */
export function sendMethods(transport: Transport, retries: number) {
  return {
    /** Resolves once the event is on the gateway's disk. */
    async send(event: EventInput): Promise<Receipt> {
      const { body, contentType, contentEncoding, idempotencyKey, channels, ...rest } = event;
      const { traceparent, tracestate, ...query } = rest;
      if (typeof body !== "string" && !(body instanceof Uint8Array)) {
        throw new TypeError(
          "body must be text or bytes; serialise JSON first, with JSON.stringify.",
        );
      }

      // Leaving one of these out would send the event to destinations that it was not meant for.
      for (const name of ["tenant", "destinationId"] as const) {
        if (query[name] === null) throw notOneValue(name);
      }

      const trace = encodeTrace({ traceparent, tracestate });
      const headers: Record<string, string> = trace ? decodeTrace(trace) : {};
      if (contentType !== null) headers["content-type"] = contentType ?? "application/json";
      if (contentEncoding) headers["content-encoding"] = contentEncoding;
      const options = {
        query: { ...query, channels: channels?.toString() },
        body,
        headers,
        idempotencyKey: idempotencyKey ?? newIdempotencyKey(),
      };
      return withRetries(retries, () => transport.json("POST", "/events", options));
    },

    /** Up to 1,000 events, all or nothing. */
    async sendBatch(events: BatchEvent[]): Promise<Receipt[]> {
      const keyed = events.map((event) => ({
        ...event,
        idempotencyKey: event.idempotencyKey ?? newIdempotencyKey(),
      }));
      const { data } = await withRetries(retries, () =>
        transport.json<{ data: Receipt[] }>("POST", "/events/batch", { json: { events: keyed } }),
      );
      return data;
    },
  };
}
