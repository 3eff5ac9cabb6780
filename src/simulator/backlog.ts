import TinyQueue from "tinyqueue";
import type { Delivery } from "./sender-context.ts";
import type { Traffic } from "./traffic.ts";

export interface LaneDelivery extends Delivery {
  firstFailedAt: number | null;
  lastAttemptAt: number;
  /** The earliest retry time that `Retry-After` allows, or 0 if there was no such header. */
  notBefore: number;
}

const byDueTime = (a: Delivery, b: Delivery) => a.dueAt - b.dueAt;

/**
 * A lane's queue. Deliveries that were never tried are stored as a range of event numbers, so they
 * take no memory.
 */
export class Backlog {
  readonly #traffic: Traffic;
  #retries = new TinyQueue<LaneDelivery>([], byDueTime);
  #oldestUntried: LaneDelivery;
  #acceptedCount = 0;
  /** Events that were removed from the untried range to be sent as probes. */
  readonly #probed = new Set<number>();

  constructor(traffic: Traffic) {
    this.#traffic = traffic;
    this.#oldestUntried = this.#untried(0);
  }

  acceptUntil(now: number, onAccepted: (createdAt: number) => void): void {
    while (this.#traffic(this.#acceptedCount) <= now) {
      onAccepted(this.#traffic(this.#acceptedCount++));
    }
  }

  /** The delivery that is due first. Its event may not have been accepted yet. */
  peek(): LaneDelivery {
    const retry = this.#retries.peek();
    return retry && retry.dueAt <= this.#oldestUntried.dueAt ? retry : this.#oldestUntried;
  }

  takeOldestDue(now: number): LaneDelivery | undefined {
    const delivery = this.peek();
    if (delivery.dueAt > now) return undefined;
    return delivery === this.#oldestUntried ? this.#takeOldestUntried() : this.#retries.pop();
  }

  takeNewestUntried(): LaneDelivery | undefined {
    let event = this.#acceptedCount - 1;
    while (this.#probed.has(event)) event--;

    if (event < this.#oldestUntried.event) return undefined;
    if (event === this.#oldestUntried.event) return this.#takeOldestUntried();
    this.#probed.add(event);
    return this.#untried(event);
  }

  requeue(delivery: LaneDelivery): void {
    this.#retries.push(delivery);
  }

  /** Makes due the deliveries whose last attempt started at or after `since`. */
  release(since: number, now: number): void {
    for (const delivery of this.#retries.data) {
      if (delivery.lastAttemptAt < since) continue;
      delivery.dueAt = Math.min(delivery.dueAt, Math.max(now, delivery.notBefore));
    }
    this.#retries = new TinyQueue(this.#retries.data, byDueTime);
  }

  #takeOldestUntried(): LaneDelivery {
    const delivery = this.#oldestUntried;
    let next = delivery.event + 1;
    while (this.#probed.delete(next)) next++;

    this.#oldestUntried = this.#untried(next);
    return delivery;
  }

  #untried(event: number): LaneDelivery {
    const createdAt = this.#traffic(event);
    return {
      event,
      startedAt: createdAt,
      attempts: 0,
      lastWaitMs: null,
      dueAt: createdAt,
      firstFailedAt: null,
      lastAttemptAt: 0,
      notBefore: 0,
    };
  }
}
