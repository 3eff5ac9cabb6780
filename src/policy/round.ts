/** A short run of a lane's requests, counted to judge its pace. */
export interface Round {
  requests: number;
  refused: number;
  ms: number;
}

export const EMPTY_ROUND: Round = { requests: 0, refused: 0, ms: 0 };

export function refusedShare({ requests, refused }: Round): number {
  return refused === 0 ? 0 : refused / requests;
}

export function takenPerSecond({ requests, refused, ms }: Round): number {
  return (1000 * (requests - refused)) / ms;
}

export function sum(a: Round, b: Round): Round {
  return { requests: a.requests + b.requests, refused: a.refused + b.refused, ms: a.ms + b.ms };
}

/** A moving average: adds a round, and scales down what exceeds both of `memory`'s sizes. */
export function remember(past: Round, round: Round, memory: Omit<Round, "refused">): Round {
  const { requests, refused, ms } = sum(past, round);
  const scale = Math.min(1, Math.max(memory.requests / requests, memory.ms / ms));
  return { requests: requests * scale, refused: refused * scale, ms: ms * scale };
}

/** By how many standard deviations a round's share of refusals exceeds another's: a z-score. */
export function excessRefusals(round: Round, other: Round): number {
  const share = refusedShare(sum(round, other));
  const deviation = Math.sqrt(share * (1 - share) * (1 / round.requests + 1 / other.requests));
  return deviation > 0 ? (refusedShare(round) - refusedShare(other)) / deviation : 0;
}
