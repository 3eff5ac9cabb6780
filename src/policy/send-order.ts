import { probeRank } from "./failing-types.ts";
import { isSlowFailure, isUnpromising } from "./failure-cause.ts";
import type { Lane, Observation } from "./lane.ts";
import type { Rules } from "./rules.ts";

// Which due deliveries a lane sends next. Those that the receiver would take must not wait behind
// those that it would not.

/** What a lane remembers in order to choose. */
export interface SendOrder {
  /** Counts requests up to `POSITIONS`, and starts again. */
  position: number;
  /** How many times in a row the oldest untried delivery has failed. */
  oldestFailures: number;
  /** When the newest delivery that has failed was queued. */
  failedUpTo: number;
  /** Until this time, part of the window is reserved for live deliveries. */
  reservedUntil: number;
}

export interface DueDelivery {
  dueAt: number;
  retryRank: number;
}

/** A lane's due deliveries. The store and the simulator each keep them in their own way. */
export interface DueDeliveries<T extends DueDelivery> {
  oldestUntried(): T | undefined;
  newestUntried(): T | undefined;
  /** The newest `PROBE_CANDIDATES` untried deliveries, newest first. */
  probeCandidates(): { delivery: T; eventType: string }[];
  longestDueRetry(): T | undefined;
  /** Of the retries with the lowest rank, the one that has been due longest. */
  bestRetry(): T | undefined;
  remove(delivery: T): void;
}

export interface Choice<T> {
  delivery: T;
  /** Whether it is the oldest untried delivery, whose result decides which end goes first. */
  isOldest: boolean;
}

export const IN_ORDER: SendOrder = {
  position: 0,
  oldestFailures: 0,
  failedUpTo: 0,
  reservedUntil: 0,
};

export const PROBE_CANDIDATES = 100;
/** Ranks run from 1 to this, which is for retries that are expected to fail. */
export const LAST_RETRY_RANK = 5;

/**
 * Of every ten requests, one is for the delivery that has been due longest, so that none starves.
 * Another is for a first retry, which usually succeeds and should not wait for a whole backlog.
 */
const POSITIONS = 10;
const LONGEST_DUE_POSITION = 0;
const FIRST_RETRY_POSITION = 5;
const NEWEST_FIRST_AFTER_FAILURES = 5;

/** A live delivery is an untried one that has waited less than this. */
export const LIVE_MS = 1000;
const RESERVED_SHARE = 0.25;

/**
 * Chooses up to `limit` deliveries, in the order that they should go, and removes them from `due`.
 * After the first `unreserved`, it chooses only live ones.
 */
export function chooseDeliveries<T extends DueDelivery>(
  lane: Lane,
  due: DueDeliveries<T>,
  { limit, unreserved, now }: { limit: number; unreserved: number; now: number },
): Choice<T>[] {
  const { breaker, order } = lane;
  const chosen: Choice<T>[] = [];

  function next(): T | undefined {
    if (breaker.state !== "closed") return probe(lane, due);
    if (chosen.length >= unreserved) return liveDelivery(due, now);
    const position = (order.position + chosen.length) % POSITIONS;
    if (position === LONGEST_DUE_POSITION) return longestDue(due);
    if (isNewestFirst(order)) return newestPromising(order, due, now);

    const retry = due.bestRetry();
    const isRetrysTurn = position === FIRST_RETRY_POSITION && retry?.retryRank === 1;
    return isRetrysTurn ? retry : (due.oldestUntried() ?? retry);
  }

  while (chosen.length < limit) {
    const delivery = next();
    if (!delivery) break;

    chosen.push({ delivery, isOldest: delivery === due.oldestUntried() });
    due.remove(delivery);
  }
  return chosen;
}

/** While the oldest deliveries keep failing, the newest go first. This is known as adaptive LIFO. */
export function isNewestFirst(order: SendOrder): boolean {
  return order.oldestFailures >= NEWEST_FIRST_AFTER_FAILURES;
}

/** How many of `slots` are reserved for live deliveries, so that slow failures cannot take all. */
export function reservedPartOf(slots: number, order: SendOrder, now: number): number {
  if (now >= order.reservedUntil) return 0;
  return Math.min(slots - 1, Math.ceil(slots * RESERVED_SHARE));
}

/** The rank of the retry that follows a failure. Fewer attempts rank better. */
export function retryRankAfter(
  lane: Lane,
  failed: Observation,
  attempts: number,
  now: number,
): number {
  if (isUnpromising(lane, failed, now)) return LAST_RETRY_RANK;
  return Math.min(attempts, LAST_RETRY_RANK - 1);
}

export function orderAfterStart(order: SendOrder, count: number): SendOrder {
  const { oldestFailures, failedUpTo, reservedUntil } = order;
  const position = (order.position + count) % POSITIONS;
  return { position, oldestFailures, failedUpTo, reservedUntil };
}

/** For any answer that ends a delivery, even a rejection. */
export function orderAfterAnswer(order: SendOrder, { isOldest }: Observation): SendOrder {
  return isOldest && order.oldestFailures > 0 ? { ...order, oldestFailures: 0 } : order;
}

export function orderAfterFailure(
  order: SendOrder,
  failed: Observation,
  rules: Rules,
  now: number,
): SendOrder {
  return {
    position: order.position,
    oldestFailures: order.oldestFailures + Number(failed.isOldest),
    failedUpTo: Math.max(order.failedUpTo, failed.queuedAt),
    // Two timeouts, so that the reserve is still there when the retry of this request fails.
    reservedUntil: isSlowFailure(failed, now) ? now + 2 * rules.timeoutMs : order.reservedUntil,
  };
}

/** The delivery that is least like those that have failed: newer, and of another event type. */
function probe<T extends DueDelivery>(lane: Lane, due: DueDeliveries<T>): T | undefined {
  const rankOf = ({ eventType }: { eventType: string }) => probeRank(lane.failingTypes, eventType);
  const [best] = due
    .probeCandidates()
    .filter(({ delivery }) => delivery.dueAt > lane.order.failedUpTo)
    .sort((a, b) => rankOf(a) - rankOf(b));
  return best?.delivery ?? due.newestUntried() ?? due.bestRetry();
}

/** An untried delivery with failures on both sides of it is less promising than most retries. */
function newestPromising<T extends DueDelivery>(
  order: SendOrder,
  due: DueDeliveries<T>,
  now: number,
): T | undefined {
  const newest = due.newestUntried();
  if (newest && (newest.dueAt > order.failedUpTo || isLive(newest, now))) return newest;

  const retry = due.bestRetry();
  return retry && retry.retryRank < LAST_RETRY_RANK ? retry : (newest ?? retry);
}

function liveDelivery<T extends DueDelivery>(due: DueDeliveries<T>, now: number): T | undefined {
  return [due.oldestUntried(), due.newestUntried()].find((it) => it && isLive(it, now));
}

function isLive({ dueAt }: DueDelivery, now: number): boolean {
  return now - dueAt < LIVE_MS;
}

function longestDue<T extends DueDelivery>(due: DueDeliveries<T>): T | undefined {
  const untried = due.oldestUntried();
  const retry = due.longestDueRetry();
  return retry && retry.dueAt <= (untried?.dueAt ?? Infinity) ? retry : untried;
}
