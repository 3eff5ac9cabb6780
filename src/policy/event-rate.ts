// A tenant's or a source's limit on events a second. Its whole state is the time until which the
// accepted events have used up the rate. Processes only add to that, so they need no lock to share
// it: what two of them accept at the same moment is made up for by a longer wait.

const BURST_MS = 1000;

/** Absorbs the rounding of sums of fractions of a millisecond. */
const TOLERANCE_MS = 0.01;

export function costMsOf(count: number, perSecond: number): number {
  return (count * 1000) / perSecond;
}

/** How long until events of this cost may be accepted. A cost above the burst counts as one burst. */
export function waitMsFor(costMs: number, paidUntil: number, now: number): number {
  const waitMs = Math.max(0, paidUntil - now) + Math.min(costMs, BURST_MS) - BURST_MS;
  return waitMs > TOLERANCE_MS ? Math.ceil(waitMs) : 0;
}
