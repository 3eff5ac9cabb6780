import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { allocateBytes, freeBytes } from "../model/free-bytes.ts";
import type { Logger } from "../model/logger.ts";
import { ErrorBackoff } from "./background-loop.ts";

export interface PartReader {
  readPayloadPart(eventId: string, position: number): Promise<Uint8Array>;
}

const MAX_REMEMBERED = 200;
const MAX_LATE_PAYLOADS = 2;
const KEEP_LATE_MS = 60_000;

/** Reads a payload that is stored in parts. */
export async function readParts(
  store: PartReader,
  { id, size }: { id: string; size: number },
): Promise<Uint8Array> {
  const payload = allocateBytes(size);
  for (let position = 0; position < size; ) {
    const part = await store.readPayloadPart(id, position);
    payload.set(part, position);
    position += part.length;
    freeBytes(part);
  }
  return payload;
}

/**
 * Loads the payloads that a claim leaves out because they are stored in parts. It loads one at a
 * time, so that the first is ready within its lease however many were claimed.
 */
export class PayloadLoader {
  readonly #store: PartReader;
  readonly #backoff: ErrorBackoff;
  /** Deliveries of one event share its payload for as long as any of them holds it. */
  readonly #loaded = new LRUCache<string, WeakRef<Uint8Array>>({ max: MAX_REMEMBERED });
  /**
   * Payloads that were read too late for their lease, kept for the next claim. On a slow database
   * every read is too late, so their deliveries would otherwise never be sent.
   */
  readonly #late = new LRUCache<string, Uint8Array>({
    max: MAX_LATE_PAYLOADS,
    ttl: KEEP_LATE_MS,
    ttlAutopurge: true,
  });
  #previous: Promise<unknown> = Promise.resolve();

  constructor(store: PartReader, logger: Logger) {
    this.#store = store;
    this.#backoff = new ErrorBackoff(logger, "Reading large payloads");
  }

  /** Null if the payload could not be read, or not by `deadline` on `performance.now()`. */
  async load(event: { id: string; size: number }, deadline: number): Promise<Uint8Array | null> {
    const inMemory = this.#loaded.get(event.id)?.deref();
    this.#late.delete(event.id);
    if (inMemory) return inMemory;

    const isLate = () => performance.now() > deadline;
    const loading = this.#previous.then(async () => {
      const payload = isLate() ? null : await this.#read(event);
      if (!payload || !isLate()) return payload;
      this.#late.set(event.id, payload);
      return null;
    });
    this.#previous = loading.then(() => {});
    return loading;
  }

  async #read(event: { id: string; size: number }): Promise<Uint8Array | null> {
    try {
      const payload = this.#loaded.get(event.id)?.deref() ?? (await readParts(this.#store, event));
      this.#loaded.set(event.id, new WeakRef(payload));
      this.#backoff.succeeded();
      return payload;
    } catch (error) {
      await sleep(this.#backoff.failed(error));
      return null;
    }
  }
}
