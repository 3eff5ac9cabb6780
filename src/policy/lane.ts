import { type Breaker, CLOSED, onAlive, onFailure } from "./breaker.ts";
import { type Bucket, FULL_BUCKET } from "./bucket.ts";
import { onHold, onResult, type Pace, restartRound, SLOW_START, UNLIMITED } from "./pace.ts";
import type { Rules } from "./rules.ts";
import type { Verdict } from "./verdict.ts";

/** A destination's live state. Plain data, stored as JSON. */
export interface Lane {
  breaker: Breaker;
  /** Counts the breaker's transitions and the pace's cuts, to tell which a request came after. */
  epoch: number;
  /** The epoch that the breaker's last transition began. */
  breakerEpoch: number;
  heldUntil: number;
  /** How many requests may be in flight. */
  window: number;
  /** About how many requests started in the last few turns; at most the window. */
  batch: number;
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

type RareField = "breaker" | "breakerEpoch" | "heldUntil" | "proven";
type Failure = Extract<Verdict, { kind: "retry" }>;

const FIRST_WINDOW = 4;

/** A receiver that refuses this soon after a success is taken to be busy rather than down. */
const BUSY_MS = 1000;

export const NEW_LANE: Lane = {
  breaker: CLOSED,
  epoch: 0,
  breakerEpoch: 0,
  heldUntil: 0,
  window: FIRST_WINDOW,
  batch: 0,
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
  const held = verdict.kind === "retry" ? hold(lane, verdict.holdMs, now) : lane;
  if (result.epoch < lane.breakerEpoch) return held;

  switch (verdict.kind) {
    case "succeeded": {
      const window = Math.min(held.window + 1, rules.limits.concurrency);
      return observeAlive(afterRequest(held, { window, lastSuccessAt: now }), result, rules, now);
    }
    case "dead":
      return verdict.reason === "blocked" ? held : observeAlive(held, result, rules, now);
    case "retry":
      return observeFailure(held, result, verdict, rules, now);
  }
}

/** Sets the breaker. Every transition starts an epoch and a slow start. */
export function withBreaker(lane: Lane, breaker: Breaker): Lane {
  if (breaker === lane.breaker) return lane;
  if (breaker.state === lane.breaker.state) return { ...lane, breaker };

  const epoch = lane.epoch + 1;
  const fresh = { window: FIRST_WINDOW, batch: 0, pace: SLOW_START };
  return { ...lane, ...fresh, breaker, epoch, breakerEpoch: epoch };
}

/** For the changes that every request makes. Spreading made a simulated lane four times slower. */
export function afterRequest(lane: Lane, change: Partial<Omit<Lane, RareField>>): Lane {
  return {
    breaker: lane.breaker,
    epoch: change.epoch ?? lane.epoch,
    breakerEpoch: lane.breakerEpoch,
    heldUntil: lane.heldUntil,
    window: change.window ?? lane.window,
    batch: change.batch ?? lane.batch,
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

function observeAlive(lane: Lane, result: LaneResult, rules: Rules, now: number): Lane {
  const breaker = rules.breaker ? onAlive(lane.breaker, rules.breaker) : CLOSED;
  const paced = countForPace(lane, result, false, now);
  return withBreaker(paced.proven ? paced : { ...paced, proven: true }, breaker);
}

function observeFailure(
  lane: Lane,
  result: LaneResult,
  { cause, holdMs }: Failure,
  rules: Rules,
  now: number,
): Lane {
  if (cause === "interrupted" || cause === "stale-socket") return lane;

  const refused = cause !== "failure";
  const isBusy = refused && now - (lane.lastSuccessAt ?? -Infinity) < BUSY_MS;
  const paced = holdMs > 0 ? lane : countForPace(lane, result, refused, now);

  // Under overload every retry looks poisoned, and the pace must still see it.
  if (looksPoisoned(lane, result)) return isBusy ? paced : lane;

  const window = cause === "timeout" ? Math.ceil(lane.window / 2) : lane.window;
  const failed = { ...paced, window, proven: false };

  // Opening would throw away a pace that is finding this receiver's capacity.
  const isPaced = lane.breaker.state === "closed" && lane.pace.perSecond !== null;
  return isBusy && isPaced ? failed : countForBreaker(failed, rules, now);
}

/** The receiver has taken another delivery since this one first failed: the payload is at fault. */
function looksPoisoned(lane: Lane, { firstFailedAt }: LaneResult): boolean {
  return (
    firstFailedAt !== null && lane.lastSuccessAt !== null && lane.lastSuccessAt >= firstFailedAt
  );
}

/** The round after a cut begins once the requests started before it have come back. */
function countForPace(lane: Lane, result: LaneResult, refused: boolean, now: number): Lane {
  if (result.epoch < lane.epoch) return { ...lane, pace: restartRound(lane.pace, now) };

  const pace = onResult(lane.pace, refused, now);
  const wasCut = (pace.perSecond ?? Infinity) < (lane.pace.perSecond ?? Infinity);
  return afterRequest(lane, { pace, epoch: lane.epoch + Number(wasCut) });
}

function countForBreaker(lane: Lane, { breaker: rules }: Rules, now: number): Lane {
  if (!rules) return withBreaker(lane, CLOSED);

  // Failures often come back before successes, so a few of a large batch look like a streak.
  const failures = Math.max(rules.failures, lane.batch);
  return withBreaker(lane, onFailure(lane.breaker, { ...rules, failures }, now));
}
