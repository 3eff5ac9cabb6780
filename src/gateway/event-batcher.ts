import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { type ErrorData, isTemporary, ReknockError } from "../model/errors.ts";
import type { NewEvent, Receipt } from "../model/event.ts";
import { runInSteps, type Steps } from "../model/steps.ts";
import { isDeferral, type Submission } from "../operations/ingest/accept-events.ts";
import type { Store } from "../operations/store.ts";
import type { Tracing } from "../telemetry/tracing/spans.ts";
import { type PartStore, PayloadWriter } from "../worker/payload-writer.ts";
import { AcceptMemory } from "./accept-memory.ts";
import { AcceptOrder } from "./accept-order.ts";
import { AcceptQueue, costOf, type Load, type Queued } from "./accept-queue.ts";

interface PendingSubmission extends Queued {
  submission: Submission;
  resolve(receipts: Receipt[]): void;
  reject(error: unknown): void;
}

/** An estimate of the memory that an event takes besides its payload. */
const EVENT_OVERHEAD_BYTES = 2048;

const MAX_REST_MS = 100;

/** Batches of several tenants' events share one queue, under a name that no tenant can have. */
const SEVERAL_TENANTS = "";

/**
 * Groups incoming events into transactions. A batch is whatever arrived during the previous commit,
 * so a busy gateway shares each fsync among many events, and an idle one adds no delay. Light and
 * heavy tenants have separate transactions, so the light ones never wait for a flood to be stored.
 */
export class EventBatcher {
  readonly #store: Pick<Store, "acceptEvents">;
  readonly #payloads: PayloadWriter;
  readonly #tracing: Tracing | null;
  readonly #memory = new AcceptMemory();
  readonly #order = new AcceptOrder();
  readonly #queue = new AcceptQueue<PendingSubmission>();
  readonly #isWriting = { light: false, heavy: false };
  readonly #unanswered = new Set<Promise<unknown>>();
  #lastLightStartAt = -Infinity;
  #isScheduled = false;
  #isClosed = false;

  constructor(store: Pick<Store, "acceptEvents"> & PartStore, tracing: Tracing | null = null) {
    this.#tracing = tracing;
    this.#store = store;
    this.#payloads = new PayloadWriter(store);
  }

  /** Runs `check`, which may refuse the events, and resolves once they are on disk. */
  async submit(submission: Submission, check?: Steps<void>): Promise<Receipt[]> {
    if (this.#isClosed) {
      throw new ReknockError("shutting_down", "The gateway is closed. Send this to a running one.");
    }

    const tenant = tenantOf(submission);
    const bytes = bytesOf(submission) + submission.length * EVENT_OVERHEAD_BYTES;
    this.#memory.reserve(tenant, bytes);
    const answer = this.#tracing
      ? this.#tracing.traceAccept(submission, () => this.#checkAndStore(tenant, submission, check))
      : this.#checkAndStore(tenant, submission, check);
    this.#unanswered.add(answer);
    try {
      return await answer;
    } finally {
      this.#unanswered.delete(answer);
      this.#memory.release(tenant, bytes);
    }
  }

  async submitOne(event: NewEvent, check?: Steps<void>): Promise<Receipt> {
    const [receipt] = await this.submit([event], check);
    if (!receipt) throw new Error("The store gave no receipt for an event.");
    return receipt;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#unanswered);
  }

  async #checkAndStore(tenant: string, events: Submission, check?: Steps<void>) {
    const { earlier, leave } = this.#order.join(tenant, events);
    try {
      if (check) await runInSteps(check);
      return await this.#payloads.withParts(events, async (submission) => {
        if (earlier) await earlier;
        const receipts = this.#enqueue(tenant, submission);
        leave();
        return receipts;
      });
    } finally {
      leave();
    }
  }

  #enqueue(tenant: string, submission: Submission): Promise<Receipt[]> {
    return new Promise((resolve, reject) => {
      this.#queue.add({ tenant, cost: costWith(submission, 0), submission, resolve, reject });
      void this.#startWriting();
    });
  }

  async #startWriting(): Promise<void> {
    if (this.#isScheduled) return;

    // Yield once, so that other requests that have already arrived join this batch.
    this.#isScheduled = true;
    await nextTick();
    this.#isScheduled = false;

    for (const load of ["light", "heavy"] as const) {
      if (!this.#isWriting[load]) void this.#writeNext(load);
    }
  }

  async #writeNext(load: Load): Promise<void> {
    const batch = this.#queue.take(load);
    if (batch.length === 0) return;

    const startedAt = performance.now();
    if (load === "light") this.#lastLightStartAt = startedAt;
    this.#isWriting[load] = true;
    this.#queue.finish(batch, await this.#write(batch));

    // Events of light tenants arrived meanwhile. Leave the database free for their deliveries.
    if (load === "heavy" && this.#lastLightStartAt > startedAt) {
      await sleep(Math.min((performance.now() - startedAt) / 2, MAX_REST_MS));
    }
    this.#isWriting[load] = false;

    // A heavy tenant's next batch is waiting, so the database need not idle while answers are sent.
    if (load === "heavy") void this.#writeNext(load);
    void this.#startWriting();
  }

  /** Returns the submissions that the transaction had no room for, with their true cost. */
  async #write(batch: PendingSubmission[]): Promise<PendingSubmission[]> {
    const deferred: PendingSubmission[] = [];
    try {
      const answers = await this.#store.acceptEvents(batch.map(({ submission }) => submission));
      for (const [index, pending] of batch.entries()) {
        const answer = answers[index] ?? [];
        if (Array.isArray(answer)) pending.resolve(answer);
        else if (!isDeferral(answer)) pending.reject(toError(answer));
        else deferred.push({ ...pending, cost: costWith(pending.submission, answer.deliveries) });
      }
    } catch (error) {
      if (isTemporary(error) || batch.length === 1) {
        for (const pending of batch) pending.reject(error);
      } else {
        // One submission caused the error. Write each alone, so that only that one fails.
        for (const pending of batch) await this.#write([pending]);
      }
    }
    return deferred;
  }
}

function toError({ code, message, retryAfterMs }: ErrorData): ReknockError {
  return new ReknockError(code, message, { retryAfterMs });
}

function tenantOf(submission: Submission): string {
  const tenant = submission[0]?.tenant ?? SEVERAL_TENANTS;
  return submission.every((event) => event.tenant === tenant) ? tenant : SEVERAL_TENANTS;
}

function bytesOf(submission: Submission): number {
  return submission.reduce((sum, { payload }) => sum + payload.bytes.length, 0);
}

/** How many deliveries a submission creates is unknown until a transaction has deferred it. */
function costWith(submission: Submission, deliveries: number): number {
  return costOf({ events: submission.length, bytes: bytesOf(submission), deliveries });
}
