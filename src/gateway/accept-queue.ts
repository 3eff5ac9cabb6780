import { MEGABYTE } from "../model/size.ts";
import { MAX_DELIVERIES_PER_TRANSACTION } from "../operations/ingest/accept-events.ts";

/** A submission, as far as the queue needs to know it. */
export interface Queued {
  tenant: string;
  /** See `costOf`. */
  cost: number;
}

/** A tenant is heavy while its waiting submissions together cost more than `MAX_LIGHT_COST`. */
export type Load = "light" | "heavy";

const MAX_EVENTS_PER_TRANSACTION = 1000;
const MAX_BYTES_PER_TRANSACTION = 4 * MEGABYTE;
const MAX_LIGHT_COST = 0.2;

/** The share of a full transaction that a submission takes. */
export function costOf(size: { events: number; bytes: number; deliveries: number }): number {
  return Math.max(
    size.events / MAX_EVENTS_PER_TRANSACTION,
    size.bytes / MAX_BYTES_PER_TRANSACTION,
    size.deliveries / MAX_DELIVERIES_PER_TRANSACTION,
  );
}

interface TenantQueue<Item> {
  items: Item[];
  cost: number;
}

/**
 * The submissions that wait for a transaction. Each tenant's keep their order, and tenants take
 * turns.
 */
export class AcceptQueue<Item extends Queued> {
  /** In the order of their turns. */
  readonly #queues = new Map<string, TenantQueue<Item>>();
  /** Tenants that are in a transaction. They are in only one at a time, to keep their order. */
  readonly #busy = new Set<string>();

  add(item: Item): void {
    this.#queueFor(item).items.push(item);
  }

  /** Takes one transaction's worth from the tenants with this load. Call `finish` after it. */
  take(load: Load): Item[] {
    const round = [...this.#queues].filter(
      ([tenant, { cost }]) => !this.#busy.has(tenant) && loadOf(cost) === load,
    );
    const taken: Item[] = [];
    let cost = 0;

    // A tenant that has more is pushed to the end of `round`, and so gets another turn.
    for (const [tenant, queue] of round) {
      const [item] = queue.items;
      if (!item || (taken.length > 0 && cost + item.cost > 1)) break;

      taken.push(item);
      cost += item.cost;
      this.#removeFirst(tenant, queue, item);
      if (queue.items.length > 0) round.push([tenant, queue]);
    }
    return taken;
  }

  /** Frees the tenants of `taken`, and puts `deferred` back at the front of their queues. */
  finish(taken: Item[], deferred: Item[]): void {
    for (const item of deferred.toReversed()) this.#queueFor(item).items.unshift(item);
    for (const { tenant } of taken) this.#busy.delete(tenant);
  }

  /** The item's queue, with the item's cost added. */
  #queueFor({ tenant, cost }: Item): TenantQueue<Item> {
    const queue = this.#queues.get(tenant) ?? { items: [], cost: 0 };
    this.#queues.set(tenant, queue);
    queue.cost += cost;
    return queue;
  }

  #removeFirst(tenant: string, queue: TenantQueue<Item>, item: Item): void {
    queue.items.shift();
    queue.cost -= item.cost;
    this.#busy.add(tenant);

    this.#queues.delete(tenant);
    if (queue.items.length > 0) this.#queues.set(tenant, queue);
  }
}

function loadOf(cost: number): Load {
  return cost > MAX_LIGHT_COST ? "heavy" : "light";
}
