/** A stretch of a lane's results, counted to judge its pace. */
export interface Round {
  results: number;
  refused: number;
  /** The time that they took, without the time that the lane was idle or held. */
  busyMs: number;
}

export const EMPTY_ROUND: Round = { results: 0, refused: 0, busyMs: 0 };

/** In standard deviations. Chance alone goes past it in about 1% of rounds. */
const BEYOND_CHANCE = 2.5;

export function withResult(round: Round, refused: boolean, busyMs: number): Round {
  return {
    results: round.results + 1,
    refused: round.refused + Number(refused),
    busyMs: round.busyMs + busyMs,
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
export function isWorse(round: Round, otherShare: number, otherResults = Infinity): boolean {
  const share = refusedShare(round);
  const deviation = Math.sqrt(share * (1 - share) * (1 / round.results + 1 / otherResults));
  return share - otherShare > BEYOND_CHANCE * deviation;
}
