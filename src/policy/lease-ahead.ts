import { blockedUntil, paceOf } from "./admission.ts";
import { afterRequest, type Lane } from "./lane.ts";
import { count } from "./pace.ts";
import type { Rules } from "./rules.ts";
import { isNewestFirst } from "./send-order.ts";

// A worker may lease more of a healthy lane's deliveries than `limits.concurrency`. Each such lease
// waits in the worker for an earlier request to succeed, so a free socket need not wait for a commit.

/** A lease ahead is given back unless its request starts this soon after its claim began. */
export const LEASE_AHEAD_MS = 250;

/** The most requests that may wait behind each one in flight. */
const MAX_WAITING_PER_SLOT = 4;

/** How many leases ahead one success earns: as many like it as fit in half of their time. */
export function leasesEarnedBy(durationMs: number): number {
  return Math.min(MAX_WAITING_PER_SLOT, Math.floor(LEASE_AHEAD_MS / 2 / Math.max(1, durationMs)));
}

/** How many leases beyond `limits.concurrency` the lane allows. 0 unless only that limit holds it. */
export function maxLeasesAhead(lane: Lane, rules: Rules, now: number): number {
  const { breaker, order } = lane;
  const { concurrency, perSecond } = rules.limits;

  const isHealthy = lane.proven && breaker.state === "closed" && breaker.streak === 0;
  const isInOrder = !isNewestFirst(order) && now >= order.reservedUntil;
  const isUnpaced = perSecond === null && paceOf(lane, rules, now) === null;
  const isAtLimit = lane.window >= concurrency && now >= blockedUntil(lane);
  // A crash costs every lease an attempt. One that was never sent must have another left.
  const hasSpareAttempt = rules.retry.maxAttempts > 1;

  const isAllowed = isHealthy && isInOrder && isUnpaced && isAtLimit && hasSpareAttempt;
  return isAllowed ? concurrency * MAX_WAITING_PER_SLOT : 0;
}

/** The lane after a lease was given back. Its pace must not take the lease for a request. */
export function afterUnsent(lane: Lane, epoch: number, isFirstAttempt: boolean, now: number): Lane {
  const next = afterRequest(lane, epoch);
  if (isFirstAttempt && next.pace.round.requests > 0) {
    next.pace = count(next.pace, { requests: -1, refused: 0 }, now);
  }
  return next;
}
