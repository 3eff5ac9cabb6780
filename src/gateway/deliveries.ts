import type { z } from "zod";
import { type Delivery, type DeliveryDetail, deliveryQuery } from "../model/delivery.ts";
import type { Page } from "../model/page.ts";
import { parse, parseId } from "../model/validation.ts";
import type { Store } from "../store/store.ts";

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

  /** Starts a finished delivery again, under the same id and with its history kept. */
  async replay(id: string): Promise<Delivery> {
    return this.#store.replayDelivery(parseId(id));
  }

  /** Stops a pending delivery, or discards a dead letter. */
  async cancel(id: string): Promise<Delivery> {
    return this.#store.cancelDelivery(parseId(id));
  }
}
