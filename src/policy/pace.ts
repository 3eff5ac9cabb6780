import {
  EMPTY_ROUND,
  isWorse,
  type Round,
  refusedShare,
  sentPerSecond,
  takenPerSecond,
  withResult,
} from "./round.ts";
import { SLACK_MS } from "./token-bucket.ts";

/**
 * How fast a lane may start requests. It grows until refusals rise, and is then cut for one round
 * as a trial: refusals that go away were caused by load, and those that stay were not.
 */
export interface Pace {
  /** Null is unlimited. */
  perSecond: number | null;
  /** What each result of a good round adds to `perSecond`. */
  growth: number;
  /** The share of refusals that does not go away when the load does, once measured. */
  background: number | null;
  trial: Trial | null;
  round: Round;
  lastResultAt: number | null;
}

interface Trial {
  /** The round that led to the cut. */
  cause: Round;
  wasUnlimited: boolean;
}

/** Growing takes less evidence than cutting, because it is done in smaller steps. */
const GOOD_ROUND = { busyMs: 250, results: 5 };
const FULL_ROUND = { busyMs: 500, results: 20 };
/** Nothing slows an unlimited lane whose requests are refused at once, so its round ends early. */
const FLOOD = { busyMs: 50, refused: 100 };
const MAX_UNPACED_GAP_MS = 250;

export const SLOW_PER_SECOND = 10;
const FIRST_HOLD_PER_SECOND = 100;
const FASTEST_GROWTH = 1;
const GENTLEST_GROWTH = 0.01;
/** How far a pace may grow past the rate in use, and so be untested when a backlog comes. */
const HEADROOM = 1.6;
const MAX_BACKGROUND_SHARE = 0.6;

export const UNLIMITED: Pace = {
  perSecond: null,
  growth: FASTEST_GROWTH,
  background: null,
  trial: null,
  round: EMPTY_ROUND,
  lastResultAt: null,
};
export const SLOW_START: Pace = { ...UNLIMITED, perSecond: SLOW_PER_SECOND };

export function onResult(pace: Pace, refused: boolean, now: number): Pace {
  const round = withResult(pace.round, refused, busyGapMs(pace, now));

  if (isComplete(round, pace)) return endRound(restartRound(pace, now), round);

  const { perSecond, growth, background, trial } = pace;
  return { perSecond, growth, background, trial, round, lastResultAt: now };
}

function restartRound(pace: Pace, now: number): Pace {
  return { ...pace, round: EMPTY_ROUND, lastResultAt: now };
}

/** A hold stops the lane at its first refusal, so no round would ever show the overload. */
export function onHold(pace: Pace, now: number): Pace {
  const held = { ...restartRound(pace, now), trial: null };
  if (pace.perSecond === null) return { ...held, perSecond: FIRST_HOLD_PER_SECOND };

  const lowest = Math.min(pace.perSecond, SLOW_PER_SECOND);
  return { ...held, perSecond: Math.max(lowest, 0.8 * pace.perSecond), growth: GENTLEST_GROWTH };
}

function isComplete(round: Round, pace: Pace): boolean {
  const isFlood = round.refused >= FLOOD.refused && round.busyMs >= FLOOD.busyMs;
  if (isFlood && pace.perSecond === null) return true;

  const looksGood = !pace.trial && refusedShare(round) <= (pace.background ?? 0);
  const enough = looksGood ? GOOD_ROUND : FULL_ROUND;
  return round.busyMs >= enough.busyMs && round.results >= enough.results;
}

/**
 * A gap longer than the pace explains is idleness or a slow store, and says nothing of the receiver.
 * Counting it would make a pace that is in full use look unused, and stop it from growing.
 */
function busyGapMs({ perSecond, lastResultAt }: Pace, now: number): number {
  const longestMs = perSecond === null ? MAX_UNPACED_GAP_MS : Math.max(SLACK_MS, 2000 / perSecond);
  return Math.max(0, Math.min(longestMs, now - (lastResultAt ?? now)));
}

function endRound(pace: Pace, round: Round): Pace {
  // So many refusals may be a brief outage, which is no measure of capacity or of background.
  if (refusedShare(round) > MAX_BACKGROUND_SHARE) {
    return { ...pace, perSecond: cut(pace, round), growth: FASTEST_GROWTH, trial: null };
  }
  if (pace.trial) return endTrial(pace, pace.trial, round);
  if (!isWorse(round, pace.background ?? 0)) return grow(pace, round);

  const trial = { cause: round, wasUnlimited: pace.perSecond === null };
  return { ...pace, perSecond: cut(pace, round), trial };
}

function cut(pace: Pace, round: Round): number {
  const before = pace.perSecond ?? Infinity;
  const lowest = Math.max(1, Math.min(SLOW_PER_SECOND, before / 10));
  return Math.max(lowest, 0.9 * Math.min(before, takenPerSecond(round)));
}

function endTrial(pace: Pace, { cause, wasUnlimited }: Trial, round: Round): Pace {
  const share = refusedShare(round);
  const background = ((pace.background ?? share) + share) / 2;
  const wasLoad = isWorse(cause, share, round.results);
  if (wasUnlimited && !wasLoad) return { ...pace, perSecond: null, background, trial: null };

  // What fails at random used the receiver's capacity too. If nothing else did, this undoes the cut.
  const capacity = takenPerSecond(cause) / (1 - background);

  // An unlimited lane's rate is set by its traffic and its window, so it is only a first guess.
  const growth = wasLoad && !wasUnlimited ? GENTLEST_GROWTH : FASTEST_GROWTH;
  return { ...pace, perSecond: Math.max(1, 0.95 * capacity), growth, background, trial: null };
}

/** Growth doubles every second, so the pace lingers near a known capacity and then moves on. */
function grow(pace: Pace, round: Round): Pace {
  if (pace.perSecond === null) return pace;

  const grown = pace.perSecond + pace.growth * round.results;
  return {
    ...pace,
    perSecond: Math.max(pace.perSecond, Math.min(grown, HEADROOM * sentPerSecond(round))),
    growth: Math.min(FASTEST_GROWTH, pace.growth * 2 ** (round.busyMs / 1000)),
  };
}
