import type { Round } from "./round.ts";
import {
  EMPTY_ROUND,
  excessRefusals,
  refusedShare,
  remember,
  sum,
  takenPerSecond,
} from "./round.ts";
import { perSecondAt, type Slowdown } from "./slowdown.ts";

/**
 * How fast a lane may start requests. When refusals rise, the pace is cut for one round as a trial.
 * If they go away, load caused them, and the pace settles just under the receiver's capacity. If
 * they stay, the cut is undone. Only time raises the pace: see `slowdown.ts`.
 */
export interface Pace {
  slowdown: Slowdown | null;
  trial: Trial | null;
  lastTrialAt: number;
  /** The last estimate of the requests a second that the receiver can take, or 0. */
  capacity: number;
  /** Past requests whose refusals were not caused by load. */
  background: Round;
  /** The requests just before `round`. */
  recent: Round;
  round: Round;
  /** The time up to which `round` is counted. It is in the future while a new pace takes effect. */
  countedUntil: number;
}

interface Trial {
  /** The round that led to the cut. Null if the background itself is on trial. */
  cause: Round | null;
  takenPerSecond: number;
  /** What to restore if the cut does not help. */
  before: Slowdown | null;
}

export const SLOW_START_PER_SECOND = 10;
const SLOW_START_FLAT_MS = 400;

/** Where a slowdown starts on its curve. The surer the capacity is, the longer it stays near it. */
const HEAD_START_MS = { confirmed: 0, estimated: 2800, unknown: 5000 };
const CONFIRMED_WITHIN = 0.25;

/** Shares of the rate that the receiver took. */
const TRIAL_SHARE = 0.9;
const SETTLED_SHARE = 0.95;
/** A refusal with `Retry-After` costs a whole hold, so the pace keeps further from the limit. */
const AFTER_HOLD_SHARE = 0.8;
const AFTER_HOLD_FLAT_MS = 1000;

const MIN_ROUND_MS = 250;
const MIN_ROUND_REQUESTS = 10;
const MAX_ROUND_MS = 2000;
/** Nothing else slows a flood of instant refusals, so such a round ends early. */
const FLOOD = { refused: 100, ms: 50 };
const MIN_TRIAL = { requests: 20, ms: 500 };
/** Refusals this soon after a cut belong to requests that started before it. */
const TRIAL_DELAY_MS = 50;
const LONGEST_GAP = { timesUsual: 4, minMs: 50, maxMs: 1000 };

/** What it takes to cut: this many refusals, this many standard deviations above the background. */
const CUT = { refused: 5, deviations: 3.5 };
/** What it takes when refusals are expected, because the pace has risen past a known capacity. */
const EXPECTED_CUT = { refused: 2, deviations: 2, maxBackgroundShare: 0.04 };
const TRIAL_DEVIATIONS = 1.5;

/** Overload that comes slowly could pass for background, so a large one is put on trial. */
const RETRIAL = { share: 0.1, perSecond: 3, afterMs: 60_000 };
const MAX_BACKGROUND_SHARE = 0.9;
const BACKGROUND_MEMORY = { requests: 150, ms: 3000 };
const RECENT_MEMORY = { requests: 20, ms: 750 };

export const UNLIMITED: Pace = {
  slowdown: null,
  trial: null,
  lastTrialAt: 0,
  capacity: 0,
  background: { requests: 20, refused: 0, ms: 1000 },
  recent: EMPTY_ROUND,
  round: EMPTY_ROUND,
  countedUntil: 0,
};

export function slowStart({ background }: Pace, now: number): Pace {
  const slowdown = {
    perSecond: SLOW_START_PER_SECOND,
    risesFrom: now + SLOW_START_FLAT_MS,
    headStartMs: HEAD_START_MS.unknown,
  };
  return { ...UNLIMITED, slowdown, background, lastTrialAt: now, countedUntil: now };
}

/** Counts requests that start. Rounds are judged here, once all their quick refusals are in. */
export function onStart(pace: Pace, started: number, now: number): Pace {
  if (now < pace.countedUntil) return pace;

  const { requests, refused } = pace.round;
  const ms = pace.round.ms + Math.min(longestGapMs(pace.recent), now - pace.countedUntil);
  // A late refusal is counted in the round after its request, so a round can have too many.
  const round = { requests: Math.max(requests, refused, 1), refused, ms };

  const judged = pace.trial ? judgeTrial(pace, pace.trial, round, now) : judge(pace, round, now);
  if (!judged) return withRound(pace, { requests: requests + started, refused, ms }, now);

  const next = { ...judged, recent: remember(judged.recent, round, RECENT_MEMORY) };
  return next.countedUntil > now
    ? withRound(next, EMPTY_ROUND, next.countedUntil)
    : withRound(next, { ...EMPTY_ROUND, requests: started }, now);
}

/** Adds to the counts of the current round. */
export function count(pace: Pace, change: Omit<Round, "ms">, now: number): Pace {
  if (now < pace.countedUntil) return pace;
  return withRound(pace, sum(pace.round, { ...change, ms: 0 }), pace.countedUntil);
}

/** A hold stops the lane at its first refusal, so it cuts the pace with no round and no trial. */
export function onHold(pace: Pace, heldUntil: number, now: number): Pace {
  const recent = sum(pace.recent, pace.round);
  const inUse = takenPerSecond({ ...recent, ms: Math.max(1000, recent.ms) });
  // The rate in use is an average, which lags well behind a pace that is rising.
  const plausible = Math.max(SLOW_START_PER_SECOND, 3 * inUse);
  const capacity = Math.min(perSecondAt(pace.slowdown, now) ?? Infinity, plausible);

  const isSure = isConfirmed(pace, capacity);
  const slowdown = {
    perSecond: Math.max(1, AFTER_HOLD_SHARE * capacity),
    risesFrom: heldUntil + (isSure ? AFTER_HOLD_FLAT_MS : 0),
    headStartMs: isSure ? HEAD_START_MS.confirmed : HEAD_START_MS.estimated,
  };
  return withRound({ ...pace, slowdown, capacity, trial: null }, EMPTY_ROUND, heldUntil);
}

/** Null while the round goes on. One that looks bad lasts until that is beyond chance. */
function judge(pace: Pace, round: Round, now: number): Pace | null {
  const isFlood = round.refused >= FLOOD.refused && round.ms >= FLOOD.ms;
  if (round.ms < MIN_ROUND_MS && !isFlood) return null;

  const { background } = pace;
  const excess = excessRefusals(round, background);
  const needed = expectsRefusals(pace, now) ? EXPECTED_CUT : CUT;
  if (round.refused >= needed.refused && excess > needed.deviations) return cut(pace, round, now);
  const isInconclusive = excess > 0 || round.requests < MIN_ROUND_REQUESTS;
  if (isInconclusive && round.ms < MAX_ROUND_MS) return null;

  if (isRetrialDue(pace, now)) return cut(pace, null, now);
  return { ...pace, background: remember(background, round, BACKGROUND_MEMORY) };
}

function isRetrialDue({ background, lastTrialAt }: Pace, now: number): boolean {
  const isLarge = refusedShare(background) > RETRIAL.share;
  return (
    isLarge && now - lastTrialAt > RETRIAL.afterMs && takenPerSecond(background) > RETRIAL.perSecond
  );
}

function expectsRefusals({ capacity, slowdown, background }: Pace, now: number): boolean {
  const isPastCapacity = capacity > 0 && (perSecondAt(slowdown, now) ?? 0) > capacity;
  return isPastCapacity && refusedShare(background) < EXPECTED_CUT.maxBackgroundShare;
}

function cut(pace: Pace, cause: Round | null, now: number): Pace {
  const taken = estimateTaken(pace, cause ?? pace.background);
  if (taken === 0) return slowStart(UNLIMITED, now);

  const perSecond = Math.max(1, TRIAL_SHARE * taken);
  return {
    ...pace,
    slowdown: { perSecond, risesFrom: now + MAX_ROUND_MS, headStartMs: 0 },
    trial: { cause, takenPerSecond: taken, before: pace.slowdown },
    countedUntil: now + TRIAL_DELAY_MS,
  };
}

/** The requests a second that the receiver took, judging by a round in which it refused some. */
function estimateTaken(pace: Pace, round: Round): number {
  // A short round may have fallen wholly in the end of a rate limiter's second.
  const measured = Math.max(takenPerSecond(round), takenPerSecond(sum(pace.recent, round)));

  // One round can read high by a rate limiter's burst, so it only adjusts a similar estimate.
  const usableShare = 1 - refusedShare(pace.background);
  const isSimilar = isConfirmed(pace, measured / usableShare);
  return isSimilar ? (measured + pace.capacity * usableShare) / 2 : measured;
}

/** Null while the trial goes on. */
function judgeTrial(pace: Pace, trial: Trial, round: Round, now: number): Pace | null {
  const isLongEnough = round.requests >= MIN_TRIAL.requests && round.ms >= MIN_TRIAL.ms;
  if (!isLongEnough && round.ms < MAX_ROUND_MS) return null;
  // Refusals that survive a cut in such numbers are an outage, and no measure of anything.
  if (refusedShare(round) > MAX_BACKGROUND_SHARE) return slowStart(UNLIMITED, now);

  const ended = { ...pace, trial: null, lastTrialAt: now };
  const cause = trial.cause ?? pace.background;
  const hasClearlyHelped = excessRefusals(cause, round) > TRIAL_DEVIATIONS;
  const halfway = (refusedShare(cause) + refusedShare(pace.background)) / 2;
  const hasHelped = hasClearlyHelped || (trial.cause !== null && refusedShare(round) < halfway);
  if (!hasHelped) {
    return {
      ...ended,
      slowdown: trial.before,
      background: remember(cause, round, BACKGROUND_MEMORY),
    };
  }

  const hasBackgroundMoved = Math.abs(excessRefusals(round, pace.background)) > TRIAL_DEVIATIONS;
  const evidence = hasClearlyHelped ? round : sum(cause, round);
  const background = hasBackgroundMoved
    ? round
    : remember(pace.background, evidence, BACKGROUND_MEMORY);
  return settle({ ...ended, background }, trial, now);
}

function settle(pace: Pace, trial: Trial, now: number): Pace {
  // Requests that failed for other reasons than load used the receiver's capacity too.
  const backgroundShare = Math.min(MAX_BACKGROUND_SHARE, refusedShare(pace.background));
  const capacity = Math.max(1, trial.takenPerSecond / (1 - backgroundShare));

  const headStartMs = HEAD_START_MS[isConfirmed(pace, capacity) ? "confirmed" : "estimated"];
  const slowdown = { perSecond: SETTLED_SHARE * capacity, risesFrom: now, headStartMs };
  return { ...pace, capacity, slowdown };
}

/** A longer gap between requests is idleness or a slow database, and says nothing of the receiver. */
function longestGapMs({ requests, ms }: Round): number {
  const usualMs = (ms + MIN_ROUND_MS) / (requests + 1);
  return Math.min(LONGEST_GAP.maxMs, Math.max(LONGEST_GAP.minMs, LONGEST_GAP.timesUsual * usualMs));
}

function isConfirmed(pace: Pace, capacity: number): boolean {
  return Math.abs(capacity - pace.capacity) < CONFIRMED_WITHIN * pace.capacity;
}

/** Every request comes through here, and naming the fields is much faster than a spread. */
function withRound(pace: Pace, round: Round, countedUntil: number): Pace {
  const { slowdown, trial, lastTrialAt, capacity, background, recent } = pace;
  return { slowdown, trial, lastTrialAt, capacity, background, recent, round, countedUntil };
}
