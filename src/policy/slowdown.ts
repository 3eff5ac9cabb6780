/**
 * A limit on requests a second that rises with time alone, ever faster, until it is gone. So no
 * slowdown lasts more than about eleven seconds, unless new refusals renew it.
 */
export interface Slowdown {
  perSecond: number;
  /** When it starts to rise. */
  risesFrom: number;
  /** How far along the curve it starts. The curve is flat at first, and steep later. */
  headStartMs: number;
}

/** The rate has doubled at this point of the curve. The exponent is cubic in time. */
const DOUBLED_AFTER_MS = 4500;
const MAX_PER_SECOND = 20_000;

/** Null is unlimited. */
export function perSecondAt(slowdown: Slowdown | null, now: number): number | null {
  if (!slowdown) return null;

  const { risesFrom, headStartMs } = slowdown;
  const doublings =
    doublingsAt(headStartMs + Math.max(0, now - risesFrom)) - doublingsAt(headStartMs);
  const perSecond = slowdown.perSecond * 2 ** doublings;
  return perSecond > MAX_PER_SECOND ? null : perSecond;
}

function doublingsAt(ms: number): number {
  return (ms / DOUBLED_AFTER_MS) ** 3;
}
