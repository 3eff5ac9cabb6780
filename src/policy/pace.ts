/** How fast a lane may start requests, learned from the share that its receiver turns away. */
export interface Pace {
  /** Null is unlimited. */
  perSecond: number | null;
  /** The share of refusals that does not go away when the load does. */
  background: number;
  phase: "slow-start" | "just-cut" | "growing";
  round: { startedAt: number; results: number; refused: number } | null;
}

const ROUND_MS = 1000;
const ROUND_RESULTS = 20;

export const UNLIMITED: Pace = { perSecond: null, background: 0, phase: "slow-start", round: null };
export const SLOW_START: Pace = { ...UNLIMITED, perSecond: 10 };

export function onResult(pace: Pace, refused: boolean, now: number): Pace {
  const startedAt = pace.round?.startedAt ?? now;
  const results = (pace.round?.results ?? 0) + 1;
  const refusals = (pace.round?.refused ?? 0) + Number(refused);

  if (now - startedAt < ROUND_MS || results < ROUND_RESULTS) {
    return { ...pace, round: { startedAt, results, refused: refusals } };
  }
  return endRound(pace, refusals / results, ((results - refusals) * 1000) / (now - startedAt));
}

function endRound(pace: Pace, share: number, takenPerSecond: number): Pace {
  const background = pace.phase === "just-cut" ? Math.min(share, 0.6) : pace.background;

  if (share > background + 0.1) {
    const perSecond = Math.max(1, 0.9 * takenPerSecond);
    return { perSecond, background, phase: "just-cut", round: null };
  }

  const phase = pace.phase === "slow-start" ? "slow-start" : "growing";
  const grown = (pace.perSecond ?? Infinity) * (phase === "slow-start" ? 2 : 1.2);
  return { perSecond: grown > 100_000 ? null : grown, background, phase, round: null };
}
