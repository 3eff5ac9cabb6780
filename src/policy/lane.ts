import { type Breaker, CLOSED, onAlive, onFailure } from "./breaker.ts";
import type { Classification, RetryCause } from "./classification.ts";
import { onHold, onResult, type Pace, SLOW_START, UNLIMITED } from "./pace.ts";
import type { Rules } from "./rules.ts";
import { type Bucket, FULL_BUCKET } from "./token-bucket.ts";

/** A destination's live state. Plain data, stored as JSON. */
export interface Lane {
  breaker: Breaker;
  /** Counts the breaker's transitions, to tell which one a request came after. */
  epoch: number;
  heldUntil: number;
  /** How many requests may be in flight. */
  window: number;
  /** Requests started in this epoch whose results have not come. */
  unanswered: number;
  pace: Pace;
  paceBucket: Bucket;
  limitBucket: Bucket;
  lastSuccessAt: number | null;
  /** False while new, and from a failure until the receiver next shows that it is alive. */
  proven: boolean;
}

export interface Observation {
  classification: Classification;
  /** The lane's epoch when the request started. */
  epoch: number;
  /** When this delivery first failed, if it had before this request. */
  firstFailedAt: number | null;
}

type RareField = "breaker" | "epoch" | "heldUntil" | "proven";
type Failure = Extract<Classification, { kind: "retry" }>;

const FIRST_WINDOW = 4;

/** A breaker set to open this soon is meant to be hasty, and waits for no request in flight. */
const HASTY_FAILURES = 10;

export const NEW_LANE: Lane = {
  breaker: CLOSED,
  epoch: 0,
  heldUntil: 0,
  window: FIRST_WINDOW,
  unanswered: 0,
  pace: UNLIMITED,
  paceBucket: FULL_BUCKET,
  limitBucket: FULL_BUCKET,
  lastSuccessAt: null,
  proven: false,
};

/** Folds the result of one request into its lane. */
export function observe(lane: Lane, observation: Observation, rules: Rules, now: number): Lane {
  const { classification } = observation;

  // A receiver that asks for quiet gets it, whichever request it was answering.
  const quiet = classification.kind === "retry" ? hold(lane, classification.holdMs, now) : lane;
  if (observation.epoch < lane.epoch) return quiet;

  const held = afterRequest(quiet, { unanswered: Math.max(0, lane.unanswered - 1) });
  switch (classification.kind) {
    case "succeeded": {
      const window = Math.min(held.window + 1, rules.limits.concurrency);
      return observeAlive(afterRequest(held, { window, lastSuccessAt: now }), rules, now);
    }
    case "dead":
      return classification.reason === "blocked" ? held : observeAlive(held, rules, now);
    case "retry":
      return observeFailure(held, observation, classification, rules, now);
  }
}

/** Sets the breaker. Every transition starts an epoch and a slow start. */
export function withBreaker(lane: Lane, breaker: Breaker): Lane {
  if (breaker === lane.breaker) return lane;
  if (breaker.state === lane.breaker.state) return { ...lane, breaker };

  return {
    ...lane,
    breaker,
    epoch: lane.epoch + 1,
    window: FIRST_WINDOW,
    unanswered: 0,
    pace: SLOW_START,
  };
}

/** For the changes that every request makes. Spreading made a simulated lane four times slower. */
export function afterRequest(lane: Lane, change: Partial<Omit<Lane, RareField>>): Lane {
  return {
    breaker: lane.breaker,
    epoch: lane.epoch,
    heldUntil: lane.heldUntil,
    window: change.window ?? lane.window,
    unanswered: change.unanswered ?? lane.unanswered,
    pace: change.pace ?? lane.pace,
    paceBucket: change.paceBucket ?? lane.paceBucket,
    limitBucket: change.limitBucket ?? lane.limitBucket,
    lastSuccessAt: change.lastSuccessAt ?? lane.lastSuccessAt,
    proven: lane.proven,
  };
}

function hold(lane: Lane, holdMs: number, now: number): Lane {
  if (holdMs === 0) return lane;

  const pace = now < lane.heldUntil ? lane.pace : onHold(lane.pace, now);
  return { ...lane, heldUntil: Math.max(lane.heldUntil, now + holdMs), pace };
}

function observeAlive(lane: Lane, rules: Rules, now: number): Lane {
  const breaker = rules.breaker ? onAlive(lane.breaker, rules.breaker) : CLOSED;
  const paced = afterRequest(lane, { pace: onResult(lane.pace, false, now) });
  return withBreaker(paced.proven ? paced : { ...paced, proven: true }, breaker);
}

function observeFailure(
  lane: Lane,
  observation: Observation,
  { cause, holdMs }: Failure,
  rules: Rules,
  now: number,
): Lane {
  if (cause === "interrupted" || cause === "stale-socket") return lane;
  if (looksPoisoned(lane, observation)) return lane;

  // A hold has slowed the pace already.
  const pace = holdMs > 0 ? lane.pace : onResult(lane.pace, cause !== "failure", now);
  const window = cause === "timeout" ? Math.ceil(lane.window / 2) : lane.window;
  const breaker = breakerAfterFailure(lane, cause, rules, now);
  return withBreaker({ ...lane, pace, window, proven: false }, breaker);
}

/**
 * Instant failures overtake the successes that were sent with them. So a full streak stops new
 * requests, and opens the breaker once those in flight have failed too.
 */
function breakerAfterFailure(lane: Lane, cause: RetryCause, rules: Rules, now: number): Breaker {
  if (!rules.breaker) return CLOSED;

  const isPatient = rules.breaker.failures > HASTY_FAILURES && cause !== "timeout";
  return lane.breaker.state === "closed" && isPatient && lane.unanswered > 0
    ? { state: "closed", streak: lane.breaker.streak + 1 }
    : onFailure(lane.breaker, rules.breaker, now);
}

/** The receiver has taken another delivery since this one first failed: the payload is at fault. */
function looksPoisoned(lane: Lane, { firstFailedAt }: Observation): boolean {
  return (
    firstFailedAt !== null && lane.lastSuccessAt !== null && lane.lastSuccessAt >= firstFailedAt
  );
}
