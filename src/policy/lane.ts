import { type Breaker, CLOSED, onAlive, onFailure } from "./breaker.ts";
import { type Bucket, FULL_BUCKET } from "./bucket.ts";
import { onResult, type Pace, SLOW_START, UNLIMITED } from "./pace.ts";
import type { Rules } from "./rules.ts";
import type { Verdict } from "./verdict.ts";

/** A destination's live state. Plain data, stored as JSON. */
export interface Lane {
  breaker: Breaker;
  /** Counts the breaker's transitions, so that results from before the last can be told apart. */
  epoch: number;
  heldUntil: number;
  /** How many requests may be in flight. */
  window: number;
  pace: Pace;
  paceBucket: Bucket;
  limitBucket: Bucket;
  lastSuccessAt: number | null;
  /** False while new, and from a failure until the receiver next shows that it is alive. */
  proven: boolean;
}

export interface LaneResult {
  verdict: Verdict;
  /** The lane's epoch when the request started. */
  epoch: number;
  /** When this delivery first failed, if it had before this request. */
  firstFailedAt: number | null;
}

const FIRST_WINDOW = 4;

export const NEW_LANE: Lane = {
  breaker: CLOSED,
  epoch: 0,
  heldUntil: 0,
  window: FIRST_WINDOW,
  pace: UNLIMITED,
  paceBucket: FULL_BUCKET,
  limitBucket: FULL_BUCKET,
  lastSuccessAt: null,
  proven: false,
};

/** Folds the result of one request into its lane. */
export function observe(lane: Lane, result: LaneResult, rules: Rules, now: number): Lane {
  const { verdict } = result;

  // A receiver that asks for quiet gets it, whichever request it was answering.
  const holdMs = verdict.kind === "retry" ? verdict.holdMs : 0;
  const held = holdMs > 0 ? { ...lane, heldUntil: Math.max(lane.heldUntil, now + holdMs) } : lane;
  if (result.epoch !== lane.epoch) return held;

  switch (verdict.kind) {
    case "succeeded": {
      const window = Math.min(held.window + 1, rules.limits.concurrency);
      return observeAlive({ ...held, window, lastSuccessAt: now }, rules, now);
    }
    case "dead":
      return verdict.reason === "blocked" ? held : observeAlive(held, rules, now);
    case "retry": {
      const oursToBlame = verdict.cause === "interrupted" || verdict.cause === "stale-socket";
      if (oursToBlame || looksPoisoned(lane, result)) return held;

      const window = verdict.cause === "timeout" ? Math.ceil(held.window / 2) : held.window;
      const pace = onResult(held.pace, verdict.cause !== "failure", now);
      const breaker = rules.breaker ? onFailure(held.breaker, rules.breaker, now) : CLOSED;
      return withBreaker({ ...held, window, pace, proven: false }, breaker);
    }
  }
}

/** Sets the breaker. Every transition starts an epoch and a slow start. */
export function withBreaker(lane: Lane, breaker: Breaker): Lane {
  if (breaker.state === lane.breaker.state) return { ...lane, breaker };
  return { ...lane, breaker, epoch: lane.epoch + 1, window: FIRST_WINDOW, pace: SLOW_START };
}

function observeAlive(lane: Lane, rules: Rules, now: number): Lane {
  const breaker = rules.breaker ? onAlive(lane.breaker, rules.breaker) : CLOSED;
  return withBreaker({ ...lane, pace: onResult(lane.pace, false, now), proven: true }, breaker);
}

/** The receiver has taken another delivery since this one first failed: the payload is at fault. */
function looksPoisoned(lane: Lane, { firstFailedAt }: LaneResult): boolean {
  return (
    firstFailedAt !== null && lane.lastSuccessAt !== null && lane.lastSuccessAt >= firstFailedAt
  );
}
