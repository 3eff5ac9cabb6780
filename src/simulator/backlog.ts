import TinyQueue from "tinyqueue";
import { type DueDeliveries, LAST_RETRY_RANK, PROBE_CANDIDATES } from "../policy/send-order.ts";
import type { Delivery } from "./sender-context.ts";
import type { Traffic } from "./traffic.ts";

export interface LaneDelivery extends Delivery {
  retryRank: number;
  firstFailedAt: number | null;
  lastAttemptAt: number;
  /** The earliest retry time that `Retry-After` allows, or 0 if there was no such header. */
  notBefore: number;
}

/** Consecutive events, with both ends included. */
interface Range {
  first: number;
  last: number;
}

const byDueTime = (a: Delivery, b: Delivery) => a.dueAt - b.dueAt;

/** A lane's queue. Untried deliveries are kept as ranges of event numbers, to take no memory. */
export class Backlog implements DueDeliveries<LaneDelivery> {
  readonly #traffic: Traffic;
  readonly #typeOf: (event: number) => string;
  readonly #untried: Range[] = [];
  /** One queue for each rank. */
  #retries = Array.from(
    { length: LAST_RETRY_RANK },
    () => new TinyQueue<LaneDelivery>([], byDueTime),
  );
  #oldest: LaneDelivery | undefined;
  #acceptedCount = 0;
  #nextEventAt: number;
  #now = 0;

  constructor(traffic: Traffic, typeOf: (event: number) => string) {
    this.#traffic = traffic;
    this.#typeOf = typeOf;
    this.#nextEventAt = traffic(0);
  }

  /** Moves the clock that decides what is due, and accepts the events that have come by then. */
  advanceTo(now: number, onAccepted: (createdAt: number) => void): void {
    this.#now = now;
    while (this.#nextEventAt <= now) {
      const event = this.#acceptedCount++;
      const newest = this.#untried.at(-1);
      if (newest?.last === event - 1) newest.last = event;
      else this.#untried.push({ first: event, last: event });

      onAccepted(this.#nextEventAt);
      this.#nextEventAt = this.#traffic(this.#acceptedCount);
    }
  }

  /** When the first waiting delivery is or was due. */
  firstDueAt(): number {
    const firstUntriedAt = this.oldestUntried()?.dueAt ?? this.#nextEventAt;
    return Math.min(firstUntriedAt, this.#firstRetry()?.dueAt ?? Infinity);
  }

  get nextEventAt(): number {
    return this.#nextEventAt;
  }

  oldestUntried(): LaneDelivery | undefined {
    const range = this.#untried[0];
    if (this.#oldest?.event !== range?.first) this.#oldest = range && this.#toDelivery(range.first);
    return this.#oldest;
  }

  newestUntried(): LaneDelivery | undefined {
    const range = this.#untried.at(-1);
    return range && this.#untriedAt(range.last);
  }

  probeCandidates(): { delivery: LaneDelivery; eventType: string }[] {
    const candidates = [];
    for (const { first, last } of this.#untried.toReversed()) {
      for (let event = last; event >= first && candidates.length < PROBE_CANDIDATES; event--) {
        candidates.push({ delivery: this.#untriedAt(event), eventType: this.#typeOf(event) });
      }
    }
    return candidates;
  }

  longestDueRetry(): LaneDelivery | undefined {
    const retry = this.#firstRetry();
    return retry && retry.dueAt <= this.#now ? retry : undefined;
  }

  bestRetry(): LaneDelivery | undefined {
    return this.#retries.find((queue) => (queue.peek()?.dueAt ?? Infinity) <= this.#now)?.peek();
  }

  /** A retry must be one that this backlog has just offered. */
  remove(delivery: LaneDelivery): void {
    if (delivery.attempts > 0) this.#queueOf(delivery)?.pop();
    else this.#removeUntried(delivery.event);
  }

  requeue(delivery: LaneDelivery): void {
    this.#queueOf(delivery)?.push(delivery);
  }

  /** Makes due the deliveries whose last attempt started at or after `since`. */
  endBackoffs(since: number): void {
    for (const delivery of this.#retries.flatMap((queue) => queue.data)) {
      if (delivery.lastAttemptAt < since) continue;
      delivery.dueAt = Math.min(delivery.dueAt, Math.max(this.#now, delivery.notBefore));
    }
    this.#retries = this.#retries.map((queue) => new TinyQueue(queue.data, byDueTime));
  }

  #queueOf({ retryRank }: LaneDelivery): TinyQueue<LaneDelivery> | undefined {
    return this.#retries[retryRank - 1];
  }

  #firstRetry(): LaneDelivery | undefined {
    let first: LaneDelivery | undefined;
    for (const queue of this.#retries) {
      const retry = queue.peek();
      if (retry && retry.dueAt < (first?.dueAt ?? Infinity)) first = retry;
    }
    return first;
  }

  #removeUntried(event: number): void {
    const index = this.#untried.findIndex(({ last }) => event <= last);
    const range = this.#untried[index];
    if (!range) return;

    if (range.first === range.last) this.#untried.splice(index, 1);
    else if (event === range.first) range.first += 1;
    else if (event === range.last) range.last -= 1;
    else
      this.#untried.splice(index, 1, { ...range, last: event - 1 }, { ...range, first: event + 1 });
  }

  /** The oldest delivery is always the same object, so that it can be recognised. */
  #untriedAt(event: number): LaneDelivery {
    const oldest = this.oldestUntried();
    return oldest?.event === event ? oldest : this.#toDelivery(event);
  }

  #toDelivery(event: number): LaneDelivery {
    const createdAt = this.#traffic(event);
    return {
      event,
      startedAt: createdAt,
      attempts: 0,
      lastWaitMs: null,
      dueAt: createdAt,
      retryRank: 1,
      firstFailedAt: null,
      lastAttemptAt: 0,
      notBefore: 0,
    };
  }
}
