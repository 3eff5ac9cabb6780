import { onTime } from "./breaker.ts";
import { copyOf, type Lane, type Observation, withBreaker } from "./lane.ts";
import { onStart, SLOW_START_PER_SECOND } from "./pace.ts";
import type { Rules } from "./rules.ts";
import { orderAfterStart, reservedPartOf } from "./send-order.ts";
import { perSecondAt } from "./slowdown.ts";
import { available, nextTokenAt, take } from "./token-bucket.ts";

/** How many requests at the end of a streak of failures go slowly. */
const SLOW_FAILURES = 10;

/** How many due deliveries may start now. While the breaker is not closed, they are probes. */
export function admits(lane: Lane, rules: Rules, inFlight: number, now: number): number {
  if (now < Math.max(blockedUntil(lane), fullStreakUntil(lane, rules))) return 0;

  return Math.min(
    freeSlots(lane, rules, inFlight),
    available(lane.paceBucket, paceOf(lane, rules, now), now),
    available(lane.limitBucket, rules.limits.perSecond, now),
  );
}

/** How many more requests may start before only the reserve is left. See `send-order.ts`. */
export function unreservedSlots(lane: Lane, rules: Rules, inFlight: number, now: number): number {
  const unreservedPartOf = (slots: number) => slots - reservedPartOf(slots, lane.order, now);
  return Math.min(
    unreservedPartOf(lane.window) - inFlightOfEpoch(lane, inFlight),
    unreservedPartOf(rules.limits.concurrency) - inFlight,
  );
}

/**
 * How many more requests may start for the backlog, that is for deliveries that are not live, even
 * in the reserve. The backlog is owed as many slots as the reserve has. Otherwise live deliveries
 * that keep the rest of the window busy would starve it.
 */
export function slotsOwedToBacklog(
  lane: Lane,
  rules: Rules,
  backlogInFlight: number,
  now: number,
): number {
  const slots = Math.min(lane.window, rules.limits.concurrency);
  return reservedPartOf(slots, lane.order, now) - backlogInFlight;
}

/** Records that admitted requests start. Their results carry the returned lane's epoch. */
export function start(
  lane: Lane,
  deliveries: Pick<Observation, "firstFailedAt">[],
  rules: Rules,
  now: number,
): Lane {
  const count = deliveries.length;
  const firstAttempts = deliveries.filter(({ firstFailedAt }) => firstFailedAt === null).length;
  const next = copyOf(withBreaker(lane, onTime(lane.breaker, now), now));

  // After a full streak, this request alone decides whether the breaker opens.
  next.unanswered = count + (hasFullStreak(lane, rules) ? 0 : next.unanswered);
  next.paceBucket = take(lane.paceBucket, count, paceOf(lane, rules, now), now);
  next.limitBucket = take(lane.limitBucket, count, rules.limits.perSecond, now);
  next.pace = onStart(next.pace, firstAttempts, now);
  next.order = orderAfterStart(next.order, count);
  return next;
}

/** When the lane next admits a request. Infinity when that takes a result rather than time. */
export function nextAdmissionAt(lane: Lane, rules: Rules, inFlight: number, now: number): number {
  if (freeSlots(lane, rules, inFlight) === 0) return Infinity;

  return Math.max(
    blockedUntil(lane),
    fullStreakUntil(lane, rules),
    nextTokenAt(lane.paceBucket, paceOf(lane, rules, now), now),
    nextTokenAt(lane.limitBucket, rules.limits.perSecond, now),
  );
}

/** The end of the hold or the cooldown, whichever is later. */
export function blockedUntil(lane: Lane): number {
  return Math.max(lane.heldUntil, lane.breaker.state === "open" ? lane.breaker.until : 0);
}

/**
 * The requests a second that the lane allows, or null for no limit. Instant failures could fill a
 * streak in a few milliseconds, before a slower success has arrived or a rate limiter's second has
 * ended. So the end of a long streak goes at the pace of a slow start.
 */
export function paceOf({ breaker, pace }: Lane, rules: Rules, now: number): number | null {
  if (breaker.state !== "closed") return SLOW_START_PER_SECOND;

  const perSecond = perSecondAt(pace.slowdown, now);
  const slowFrom = Math.max(SLOW_FAILURES, (rules.breaker?.failures ?? Infinity) - SLOW_FAILURES);
  return breaker.streak >= slowFrom
    ? Math.min(perSecond ?? Infinity, SLOW_START_PER_SECOND)
    : perSecond;
}

/** A full streak waits for the results of the requests in flight, but for no more than a cooldown. */
function fullStreakUntil(lane: Lane, rules: Rules): number {
  if (!rules.breaker || !hasFullStreak(lane, rules)) return 0;
  return lane.lastFailureAt + rules.breaker.cooldownMs;
}

/** Whether enough requests have failed to open the breaker, which waits for those in flight. */
export function hasFullStreak({ breaker }: Lane, rules: Rules): boolean {
  return breaker.state === "closed" && breaker.streak >= (rules.breaker?.failures ?? Infinity);
}

function freeSlots(lane: Lane, rules: Rules, inFlight: number): number {
  const { breaker } = lane;
  const passed = breaker.state === "half-open" ? breaker.passed : 0;
  const probes = Math.max(1, (rules.breaker?.probes ?? 1) - passed);
  const window = breaker.state === "closed" ? lane.window : probes;

  const free = Math.min(
    window - inFlightOfEpoch(lane, inFlight),
    rules.limits.concurrency - inFlight,
  );
  return Math.max(0, hasFullStreak(lane, rules) ? Math.min(1, free) : free);
}

/** Requests that have hung since before the last transition hold back no probe or slow start. */
function inFlightOfEpoch(lane: Lane, inFlight: number): number {
  return Math.min(inFlight, lane.unanswered);
}
