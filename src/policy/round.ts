/** A stretch of a lane's results, counted to judge its pace. */
export interface Round {
  results: number;
  refused: number;
  /** The time that they took, without the time that the lane was idle or held. */
  busyMs: number;
}

export const EMPTY_ROUND: Round = { results: 0, refused: 0, busyMs: 0 };

/** In standard deviations. Chance alone goes past it in under 1% of rounds. */
const BEYOND_CHANCE = 2.5;

export function merge(a: Round, b: Round): Round {
  return {
    results: a.results + b.results,
    refused: a.refused + b.refused,
    busyMs: a.busyMs + b.busyMs,
  };
}

export function refusedShare({ results, refused }: Round): number {
  return refused / results;
}

export function sentPerSecond({ results, busyMs }: Round): number {
  return (results * 1000) / busyMs;
}

export function takenPerSecond(round: Round): number {
  return sentPerSecond(round) * (1 - refusedShare(round));
}

/** Whether a round's share of refusals exceeds another's by more than chance: a z-test. */
export function isWorse(round: Round, other: Round): boolean {
  const share = refusedShare(merge(round, other));
  const deviation = Math.sqrt(share * (1 - share) * (1 / round.results + 1 / other.results));
  return refusedShare(round) - refusedShare(other) > BEYOND_CHANCE * deviation;
}
