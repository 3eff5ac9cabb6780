import type { z } from "zod";
import {
  type BulkCancelInput,
  bulkCancelInput,
  type Cause,
  type Delivery,
  type DeliveryDetail,
  type DeliveryFilter,
  deliveryFilter,
  deliveryQuery,
  responsesQuery,
  type Total,
} from "../model/delivery.ts";
import type { Page } from "../model/page.ts";
import { parse, parseId } from "../model/validation.ts";
import { assertOperator, assertOwnFilter } from "../operations/access/confinement.ts";
import { CANCEL_BATCH } from "../operations/deliveries/cancel.ts";
import type { Store } from "../operations/store.ts";
import { forEachBatch } from "./for-each-batch.ts";

export class Deliveries {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The delivery with every attempt and, while it is pending, what it waits for. */
  async get(id: string): Promise<DeliveryDetail> {
    return this.#store.getDelivery(parseId(id));
  }

  async list(query: z.input<typeof deliveryQuery> = {}): Promise<Page<Delivery>> {
    return this.#store.listDeliveries(parse(deliveryQuery, query));
  }

  /** Dead letters counted by destination, reason and last status, the commonest first. */
  async deadLetterSummary(filter: DeliveryFilter = {}): Promise<Cause[]> {
    return this.#store.summariseDeadLetters(parse(deliveryFilter, filter));
  }

  /** Ends the backoff that a pending delivery is waiting out. */
  async retry(id: string): Promise<Delivery> {
    return this.#store.retryDelivery(parseId(id));
  }

  /** Starts a finished delivery again, under the same id and with its history kept. */
  async replay(id: string): Promise<Delivery> {
    return this.#store.replayDelivery(parseId(id));
  }

  /** Stops a pending delivery, or discards a dead letter. */
  async cancel(id: string): Promise<Delivery> {
    return this.#store.cancelDelivery(parseId(id));
  }

  /** Erases the bodies and headers of its attempts' responses, and keeps their statuses. */
  async eraseResponses(id: string, query: z.input<typeof responsesQuery> = {}): Promise<void> {
    assertOperator(this.#store.principal, "Only the operator can erase a response.");
    return this.#store.eraseResponses(parseId(id), parse(responsesQuery, query).attempt);
  }

  /** Cancels every match of a filter. If the call is interrupted, repeating it cancels the rest. */
  async cancelMany(input: BulkCancelInput): Promise<Total> {
    const store = this.#store;
    const { filter, dryRun } = parse(bulkCancelInput, input);
    assertOwnFilter(store.principal, filter);
    if (dryRun) return { total: (await store.countMatches(filter)).total };

    const selection = { filter, startedAt: await store.currentTime() };
    let total = 0;
    await forEachBatch(
      (before) => store.earlierMatches(selection, before, CANCEL_BATCH),
      async (ids, isFirst) => {
        total += await (isFirst
          ? store.startCancelling(ids, filter)
          : store.cancelDeliveries(ids, filter.status));
      },
    );
    return { total };
  }
}
