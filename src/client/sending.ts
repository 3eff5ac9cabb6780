import type { BatchEvent, EventInput, Receipt } from "../model/event.ts";
import { ApiError } from "./errors.ts";
import type { Transport } from "./transport.ts";

const FIRST_WAIT_MS = 250;
const MAX_WAIT_MS = 10_000;

/**
 * The client's `send` and `sendBatch`, with retries. Every event gets an idempotency key, so a
 * retry after a lost response creates no duplicate.
 */
export function sendMethods(transport: Transport, retries = 5) {
  async function withRetries<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (let failures = 0; ; failures += 1) {
      try {
        return await attempt();
      } catch (error) {
        if (!isRetryable(error) || failures >= retries) throw error;
        const backoffMs = FIRST_WAIT_MS * 2 ** failures * (0.5 + Math.random() / 2);
        const waitMs = Math.max(error.retryAfterMs ?? 0, Math.min(backoffMs, MAX_WAIT_MS));
        await new Promise((resolve) => setTimeout(resolve, waitMs));
      }
    }
  }

  return {
    /** Resolves once the event is on the gateway's disk. */
    async send(event: EventInput): Promise<Receipt> {
      const { body, contentType, contentEncoding, idempotencyKey, ...query } = event;
      if (typeof body !== "string" && !(body instanceof Uint8Array)) {
        throw new TypeError(
          "body must be text or bytes; serialise JSON first, with JSON.stringify.",
        );
      }

      const headers: Record<string, string> = {
        "idempotency-key": toHeader(idempotencyKey ?? crypto.randomUUID()),
      };
      if (contentType !== null) headers["content-type"] = contentType ?? "application/json";
      if (contentEncoding) headers["content-encoding"] = contentEncoding;
      return withRetries(() => transport.json("POST", "/events", { query, body, headers }));
    },

    /** Up to 1,000 events, all or nothing. */
    async sendBatch(events: BatchEvent[]): Promise<Receipt[]> {
      const keyed = events.map((event) => ({
        ...event,
        idempotencyKey: event.idempotencyKey ?? crypto.randomUUID(),
      }));
      const { data } = await withRetries(() =>
        transport.json<{ data: Receipt[] }>("POST", "/events/batch", { json: { events: keyed } }),
      );
      return data;
    },
  };
}

function isRetryable(error: unknown): error is ApiError {
  if (!(error instanceof ApiError)) return false;
  // The caller decides whether to accept a long wait, such as the one for a full disk.
  if ((error.retryAfterMs ?? 0) > MAX_WAIT_MS) return false;

  const { code, status } = error;
  if (status === null) return code === "unreachable";
  return status === 408 || status === 429 || status >= 500;
}

/** Quotes the key and encodes it as UTF-8, one character per byte: headers hold only bytes. */
function toHeader(key: string): string {
  const quoted = `"${key.replace(/["\\]/g, "\\$&")}"`;
  return String.fromCharCode(...new TextEncoder().encode(quoted));
}
