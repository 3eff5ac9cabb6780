const HISTORY_MS = 30 * 60_000;

/**
 * A clock that starts in the past and is advanced in steps to the present, so that the charts
 * already show real deliveries when the demo opens.
 */
export class DemoClock {
  #behindMs = HISTORY_MS;
  #presentSince: number | null = null;

  readonly now = (): number => Date.now() - this.#behindMs;

  /** The time since the clock reached the present. Negative while the clock is still behind. */
  get liveMs(): number {
    return this.#presentSince === null ? -this.#behindMs : Date.now() - this.#presentSince;
  }

  advance(ms: number): void {
    this.#behindMs = Math.max(0, this.#behindMs - ms);
    if (this.#behindMs === 0) this.#presentSince ??= Date.now();
  }
}
