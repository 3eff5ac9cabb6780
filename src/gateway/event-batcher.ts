import { setImmediate as nextTick } from "node:timers/promises";
import { isTemporary, ReknockError } from "../model/errors.ts";
import type { NewEvent, Receipt } from "../model/event.ts";
import { MEGABYTE } from "../model/size.ts";
import type { Submission } from "../operations/ingest/accept-events.ts";
import type { Store } from "../operations/store.ts";

interface PendingSubmission {
  submission: Submission;
  bytes: number;
  resolve(receipts: Receipt[]): void;
  reject(error: unknown): void;
}

/** An estimate of the memory that an event takes besides its payload. */
const EVENT_OVERHEAD_BYTES = 2048;
const MAX_BATCH_BYTES = 4 * MEGABYTE;
const MAX_WAITING_BYTES = 256 * MEGABYTE;

/**
 * Groups incoming events into transactions. A batch is whatever arrived during the previous commit,
 * so a busy gateway shares each fsync among many events, and an idle one adds no delay.
 */
export class EventBatcher {
  readonly #store: Pick<Store, "acceptEvents">;
  readonly #waiting: PendingSubmission[] = [];
  #waitingBytes = 0;
  #writing: Promise<void> | null = null;
  #isClosed = false;

  constructor(store: Pick<Store, "acceptEvents">) {
    this.#store = store;
  }

  /** Resolves once the events are on disk. */
  async submit(submission: Submission): Promise<Receipt[]> {
    if (this.#isClosed) {
      throw new ReknockError("shutting_down", "The gateway is closed. Send this to a running one.");
    }
    if (this.#waitingBytes > MAX_WAITING_BYTES) {
      const message = "Events are arriving faster than they can be stored. Retry in a moment.";
      throw new ReknockError("overloaded", message);
    }

    const bytes = submission.reduce((sum, { payload }) => {
      return sum + payload.bytes.length + EVENT_OVERHEAD_BYTES;
    }, 0);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ submission, bytes, resolve, reject });
      this.#waitingBytes += bytes;
      this.#writing ??= this.#drain();
    });
  }

  async submitOne(event: NewEvent): Promise<Receipt> {
    const [receipt] = await this.submit([event]);
    if (!receipt) throw new Error("The store gave no receipt for an event.");
    return receipt;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#writing;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      // Yield once, so that other requests that have already arrived join this batch.
      await nextTick();
      await this.#write(this.#takeBatch());
    }
    this.#writing = null;
  }

  #takeBatch(): PendingSubmission[] {
    let count = 0;
    let bytes = 0;
    for (const pending of this.#waiting) {
      if (bytes >= MAX_BATCH_BYTES) break;
      count += 1;
      bytes += pending.bytes;
    }
    this.#waitingBytes -= bytes;
    return this.#waiting.splice(0, count);
  }

  async #write(batch: PendingSubmission[]): Promise<void> {
    try {
      const answers = await this.#store.acceptEvents(batch.map(({ submission }) => submission));
      answers.forEach((answer, index) => {
        if (Array.isArray(answer)) batch[index]?.resolve(answer);
        else batch[index]?.reject(new ReknockError(answer.code, answer.message));
      });
    } catch (error) {
      if (isTemporary(error) || batch.length === 1) {
        for (const pending of batch) pending.reject(error);
      } else {
        // One submission caused the error. Write each alone, so that only that one fails.
        for (const pending of batch) await this.#write([pending]);
      }
    }
  }
}
