import { onTime } from "./breaker.ts";
import { afterRequest, type Lane, withBreaker } from "./lane.ts";
import { SLOW_PER_SECOND } from "./pace.ts";
import type { Rules } from "./rules.ts";
import { available, nextTokenAt, take } from "./token-bucket.ts";

const WARY_FAILURES = 10;

/** How many due deliveries may start now. While the breaker is not closed, they are probes. */
export function admits(lane: Lane, rules: Rules, inFlight: number, now: number): number {
  if (now < blockedUntil(lane)) return 0;

  return Math.min(
    freeSlots(lane, rules, inFlight),
    available(lane.paceBucket, paceOf(lane, rules), now),
    available(lane.limitBucket, rules.limits.perSecond, now),
  );
}

/** Records that `count` admitted requests start. Their results carry the returned lane's epoch. */
export function start(lane: Lane, count: number, rules: Rules, now: number): Lane {
  return afterRequest(withBreaker(lane, onTime(lane.breaker, now)), {
    // After a full streak nothing was in flight, so leases that never reported are forgotten here.
    unanswered: count + (hasFullStreak(lane, rules) ? 0 : lane.unanswered),
    paceBucket: take(lane.paceBucket, count, paceOf(lane, rules), now),
    limitBucket: take(lane.limitBucket, count, rules.limits.perSecond, now),
  });
}

/** When the lane next admits a request. Infinity when that takes a result rather than time. */
export function nextAdmissionAt(lane: Lane, rules: Rules, inFlight: number, now: number): number {
  if (freeSlots(lane, rules, inFlight) === 0) return Infinity;

  return Math.max(
    blockedUntil(lane),
    nextTokenAt(lane.paceBucket, paceOf(lane, rules), now),
    nextTokenAt(lane.limitBucket, rules.limits.perSecond, now),
  );
}

/** The end of the hold or the cooldown, whichever is later. */
export function blockedUntil(lane: Lane): number {
  return Math.max(lane.heldUntil, lane.breaker.state === "open" ? lane.breaker.until : 0);
}

function hasFullStreak({ breaker }: Lane, rules: Rules): boolean {
  return breaker.state === "closed" && breaker.streak >= (rules.breaker?.failures ?? Infinity);
}

function freeSlots(lane: Lane, rules: Rules, inFlight: number): number {
  const { breaker } = lane;
  const window = hasFullStreak(lane, rules) ? 1 : lane.window;
  const passed = breaker.state === "half-open" ? breaker.passed : 0;
  const probes = Math.max(1, (rules.breaker?.probes ?? 1) - passed);
  const slots = Math.min(breaker.state === "closed" ? window : probes, rules.limits.concurrency);
  return Math.max(0, slots - inFlight);
}

/**
 * Instant refusals can use up a streak in a few milliseconds, before a slower success has landed or
 * a rate limiter's second has ended. So the end of a long streak goes at the pace of a slow start.
 */
function paceOf({ breaker, pace }: Lane, rules: Rules): number | null {
  const waryFrom = Math.max(WARY_FAILURES, (rules.breaker?.failures ?? Infinity) - WARY_FAILURES);
  const isWary = breaker.state === "closed" && breaker.streak >= waryFrom;
  return isWary ? Math.min(pace.perSecond ?? Infinity, SLOW_PER_SECOND) : pace.perSecond;
}
