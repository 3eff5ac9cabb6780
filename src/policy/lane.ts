import { type Breaker, CLOSED, onAlive, onFailure } from "./breaker.ts";
import { type Classification, isInconclusive, type RetryCause } from "./classification.ts";
import { type FailingTypes, withFailure, withoutType } from "./failing-types.ts";
import { isEventAtFault, mayBeOverload } from "./failure-cause.ts";
import { count, onHold, type Pace, slowStart, UNLIMITED } from "./pace.ts";
import type { Rules } from "./rules.ts";
import { IN_ORDER, orderAfterAnswer, orderAfterFailure, type SendOrder } from "./send-order.ts";
import { type Bucket, FULL_BUCKET } from "./token-bucket.ts";

/** A destination's live state. Plain data, stored as JSON. */
export interface Lane {
  breaker: Breaker;
  /** The number of the breaker's transitions. A request carries the epoch that it started in. */
  epoch: number;
  /** The end of the wait that the receiver asked for with `Retry-After`. */
  heldUntil: number;
  /** How many requests may be in flight. */
  window: number;
  /** Requests started in this epoch whose results have not come. */
  unanswered: number;
  pace: Pace;
  paceBucket: Bucket;
  limitBucket: Bucket;
  order: SendOrder;
  failingTypes: FailingTypes;
  lastSuccessAt: number | null;
  /** The latest start of any request that has succeeded. */
  lastSuccessStartedAt: number;
  /** When the delivery that succeeded last was queued. */
  lastSuccessQueuedAt: number;
  lastRetrySuccessAt: number;
  /** The last failure that was the receiver's, rather than the event's own. */
  lastFailureAt: number;
  /** False while new, and from such a failure until the receiver next shows that it is alive. */
  proven: boolean;
}

/** The result of one request, with what its lane needs to know about the request. */
export interface Observation {
  classification: Classification;
  /** The lane's epoch when the request started. */
  epoch: number;
  startedAt: number;
  eventType: string;
  queuedAt: number;
  /** Whether the delivery was the lane's oldest untried one. */
  isOldest: boolean;
  /** When this delivery first failed, if it had before this request. */
  firstFailedAt: number | null;
}

const FIRST_WINDOW = 4;
/** Two, so that one request which hangs does not block the lane. */
const MIN_WINDOW = 2;

/** A breaker with at most this many `failures` opens without waiting for requests in flight. */
const MAX_FAILURES_TO_OPEN_AT_ONCE = 10;

/** A hold means an outage, not a rate limit, if the last success is this much older than a hold. */
const HOLD_OUTAGE_MS = 2000;

export const NEW_LANE: Lane = {
  breaker: CLOSED,
  epoch: 0,
  heldUntil: 0,
  window: FIRST_WINDOW,
  unanswered: 0,
  pace: UNLIMITED,
  paceBucket: FULL_BUCKET,
  limitBucket: FULL_BUCKET,
  order: IN_ORDER,
  failingTypes: [],
  lastSuccessAt: null,
  lastSuccessStartedAt: 0,
  lastSuccessQueuedAt: 0,
  lastRetrySuccessAt: 0,
  lastFailureAt: 0,
  proven: false,
};

/** Returns the lane as it is after the result of one request. */
export function observe(lane: Lane, observation: Observation, rules: Rules, now: number): Lane {
  const { classification, epoch } = observation;

  // `Retry-After` counts even if the request started before the breaker's last transition.
  const held = classification.kind === "retry" ? hold(lane, classification.holdMs, now) : lane;
  if (epoch < lane.epoch) return held;

  const next = afterRequest(held, epoch);
  next.pace = paceAfter(next, observation, now);
  switch (classification.kind) {
    case "succeeded":
      recordSuccess(next, observation, rules, now);
      return observeAlive(next, observation, rules, now);
    case "dead":
      // No request was made for these two, so they say nothing of the receiver.
      return classification.reason === "blocked" || classification.reason === "expression"
        ? next
        : observeAlive(next, observation, rules, now);
    case "retry":
      return observeFailure(next, observation, classification.cause, rules, now);
  }
}

/** A copy of the lane in which a request of that epoch no longer awaits its result. */
export function afterRequest(lane: Lane, epoch: number): Lane {
  const next = copyOf(lane);
  if (epoch === lane.epoch) next.unanswered = Math.max(0, lane.unanswered - 1);
  return next;
}

/** Sets the breaker. Every transition starts an epoch and a slow start. */
export function withBreaker(lane: Lane, breaker: Breaker, now: number): Lane {
  if (breaker === lane.breaker) return lane;
  if (breaker.state === lane.breaker.state) return { ...lane, breaker };

  return {
    ...lane,
    breaker,
    epoch: lane.epoch + 1,
    window: FIRST_WINDOW,
    unanswered: 0,
    pace: slowStart(lane.pace, now),
    order: { ...lane.order, position: 0 },
  };
}

/** Forgets the pace, and ends an open breaker's cooldown, so that the next request may go now. */
export function withoutSlowdown(lane: Lane, now: number): Lane {
  const { breaker } = lane;
  return {
    ...lane,
    breaker: breaker.state === "open" ? { ...breaker, until: now } : breaker,
    window: Math.max(lane.window, FIRST_WINDOW),
    pace: UNLIMITED,
    lastFailureAt: 0,
  };
}

/** Every request copies its lane. With a spread in its place, the simulator is four times slower. */
export function copyOf(lane: Lane): Lane {
  return {
    breaker: lane.breaker,
    epoch: lane.epoch,
    heldUntil: lane.heldUntil,
    window: lane.window,
    unanswered: lane.unanswered,
    pace: lane.pace,
    paceBucket: lane.paceBucket,
    limitBucket: lane.limitBucket,
    order: lane.order,
    failingTypes: lane.failingTypes,
    lastSuccessAt: lane.lastSuccessAt,
    lastSuccessStartedAt: lane.lastSuccessStartedAt,
    lastSuccessQueuedAt: lane.lastSuccessQueuedAt,
    lastRetrySuccessAt: lane.lastRetrySuccessAt,
    lastFailureAt: lane.lastFailureAt,
    proven: lane.proven,
  };
}

function hold(lane: Lane, holdMs: number, now: number): Lane {
  if (holdMs === 0) return lane;

  const heldUntil = Math.max(lane.heldUntil, now + holdMs);
  if (now < lane.heldUntil) return { ...lane, heldUntil };

  const isOutage = now - (lane.lastSuccessAt ?? 0) > holdMs + HOLD_OUTAGE_MS;
  const pace = isOutage ? slowStart(lane.pace, heldUntil) : onHold(lane.pace, heldUntil, now);
  return { ...lane, heldUntil, pace };
}

// The functions below change the copy that `observe` has made.

function recordSuccess(lane: Lane, request: Observation, rules: Rules, now: number): void {
  lane.window = Math.min(lane.window + 1, rules.limits.concurrency);
  lane.failingTypes = withoutType(lane.failingTypes, request.eventType);
  lane.lastSuccessAt = now;
  lane.lastSuccessQueuedAt = request.queuedAt;
  lane.lastSuccessStartedAt = Math.max(lane.lastSuccessStartedAt, request.startedAt);
  if (request.firstFailedAt !== null) lane.lastRetrySuccessAt = now;
}

function observeAlive(lane: Lane, request: Observation, rules: Rules, now: number): Lane {
  lane.proven = true;
  lane.order = orderAfterAnswer(lane.order, request);
  return withBreaker(lane, rules.breaker ? onAlive(lane.breaker, rules.breaker) : CLOSED, now);
}

function observeFailure(
  lane: Lane,
  request: Observation,
  cause: RetryCause,
  rules: Rules,
  now: number,
): Lane {
  if (isInconclusive(cause)) return lane;

  const isReceiverAtFault = !isEventAtFault(lane, request, now);
  lane.order = orderAfterFailure(lane.order, request, rules, now);
  // Retries of a few bad payloads must not make their whole type look bad.
  if (request.firstFailedAt === null) {
    lane.failingTypes = withFailure(lane.failingTypes, request.eventType, lane.lastSuccessAt, now);
  }
  if (!isReceiverAtFault) return lane;

  if (cause === "timeout") lane.window = Math.max(MIN_WINDOW, Math.ceil(lane.window / 2));
  lane.proven = false;
  lane.lastFailureAt = now;
  return withBreaker(lane, breakerAfterFailure(lane, cause, rules, now), now);
}

/**
 * A first attempt is counted as it starts, so that slow successes are not outrun by instant
 * refusals. A retry is counted here, because only its result says whether it tells of load.
 */
function paceAfter(lane: Lane, request: Observation, now: number): Pace {
  const { classification: result } = request;
  const requests = request.firstFailedAt === null ? 0 : 1;
  // A refusal with `Retry-After` has slowed the pace already.
  const cause = result.kind === "retry" && result.holdMs === 0 ? result.cause : null;

  if (cause === "overload" && !mayBeOverload(lane, request, now)) {
    return count(lane.pace, { requests: requests - 1, refused: 0 }, now);
  }
  const refused = cause === "overload" || cause === "rate-limit" ? 1 : 0;
  return requests + refused === 0 ? lane.pace : count(lane.pace, { requests, refused }, now);
}

/**
 * Instant failures arrive before the successes that were sent with them. So a full streak stops new
 * requests, and opens the breaker only once those in flight have failed too.
 */
function breakerAfterFailure(lane: Lane, cause: RetryCause, rules: Rules, now: number): Breaker {
  if (!rules.breaker) return CLOSED;

  const waits = rules.breaker.failures > MAX_FAILURES_TO_OPEN_AT_ONCE && cause !== "timeout";
  return lane.breaker.state === "closed" && waits && lane.unanswered > 0
    ? { state: "closed", streak: lane.breaker.streak + 1 }
    : onFailure(lane.breaker, rules.breaker, now, cause === "proxy");
}
