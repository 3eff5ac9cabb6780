import { randomUUID } from "node:crypto";
import type { NewEvent } from "../model/event.ts";
import { freeBytes } from "../model/free-bytes.ts";
import { runInSteps } from "../model/steps.ts";
import { fingerprintInSteps } from "../operations/ingest/idempotency.ts";
import { MAX_INLINE_BYTES } from "../operations/ingest/large-payloads.ts";
import type { Store } from "../operations/store.ts";

export type PartStore = Pick<Store, "writePayloadPart" | "discardPayload">;

/**
 * Stores large payloads in parts, ahead of their events. Concurrent payloads take turns, one part
 * at a time, so together they use one connection.
 */
export class PayloadWriter {
  readonly #store: PartStore;
  #previous: Promise<unknown> = Promise.resolve();

  constructor(store: PartStore) {
    this.#store = store;
  }

  /**
   * Calls `accept` with the same events, in which each large payload is replaced by a reference to
   * its parts. Then deletes the parts of any event that was refused, or was a repeat.
   */
  async withParts<Result>(
    events: NewEvent[],
    accept: (events: NewEvent[]) => Promise<Result>,
  ): Promise<Result> {
    if (!events.some(isLarge)) return accept(events);

    const payloadIds: string[] = [];
    try {
      const prepared: NewEvent[] = [];
      for (const event of events) {
        prepared.push(isLarge(event) ? await this.#write(event, payloadIds) : event);
      }
      return await accept(prepared);
    } finally {
      // A failure here changes no answer, and retention deletes what it leaves.
      for (const id of payloadIds) await this.#store.discardPayload(id).catch(() => {});
    }
  }

  async #write(event: NewEvent, payloadIds: string[]): Promise<NewEvent> {
    const { bytes } = event.payload;
    const id = randomUUID();
    payloadIds.push(id);

    for (let position = 0; position < bytes.length; position += MAX_INLINE_BYTES) {
      // Copy the part: sending a view to SQLite's thread would copy the whole payload.
      const part = new Uint8Array(bytes.subarray(position, position + MAX_INLINE_BYTES));
      await this.#inTurn(() => this.#store.writePayloadPart(id, position, part));
      freeBytes(part);
    }

    const fingerprint = await runInSteps(fingerprintInSteps(event));
    return {
      ...event,
      payload: { ...event.payload, bytes: new Uint8Array() },
      largePayload: { id, size: bytes.length, fingerprint },
    };
  }

  #inTurn(write: () => Promise<void>): Promise<void> {
    const writing = this.#previous.then(write);
    this.#previous = writing.catch(() => {});
    return writing;
  }
}

export function isLarge({ payload }: NewEvent): boolean {
  return payload.bytes.length > MAX_INLINE_BYTES;
}
