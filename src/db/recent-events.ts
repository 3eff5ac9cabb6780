import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../model/size.ts";
import type { EventRow } from "./rows/events.ts";

/** What a request needs of its event. `payload` is not deflated. */
export type EventContent = Pick<
  EventRow,
  | "id"
  | "type"
  | "tenant"
  | "source"
  | "idempotencyKey"
  | "createdAt"
  | "contentType"
  | "contentEncoding"
  | "size"
  | "trace"
  | "payload"
>;

/** Copies those fields of a wider row. */
export function contentOf(event: EventContent, payload = event.payload): EventContent {
  return {
    id: event.id,
    type: event.type,
    tenant: event.tenant,
    source: event.source,
    idempotencyKey: event.idempotencyKey,
    createdAt: event.createdAt,
    contentType: event.contentType,
    contentEncoding: event.contentEncoding,
    size: event.size,
    trace: event.trace,
    payload,
  };
}

const MAX_BYTES = 8 * MEGABYTE;
const MAX_ENTRY_BYTES = 64 * 1024;
const ENTRY_OVERHEAD_BYTES = 512;

/**
 * The events that this process has just accepted, so that their first claim need not read them
 * back. An event never changes, and is asked for only by a queue row. So an entry is harmless if
 * its transaction was rolled back, or its event has been deleted.
 */
export class RecentEvents {
  readonly #events = new LRUCache<string, EventContent>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ size }) => size + ENTRY_OVERHEAD_BYTES,
  });
  /** A process that never claims keeps nothing. */
  #isUsed = false;

  add(event: EventContent): void {
    if (!this.#isUsed || event.size > MAX_ENTRY_BYTES) return;

    // Copy the payload: its buffer is the caller's, and may be part of a much larger one.
    this.#events.set(event.id, contentOf(event, Buffer.from(event.payload)));
  }

  take(id: string): EventContent | undefined {
    const event = this.#events.peek(id);
    this.#events.delete(id);
    this.#isUsed = true;
    return event;
  }
}
