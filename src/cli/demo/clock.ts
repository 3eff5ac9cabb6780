const HISTORY_MS = 30 * 60_000;

/** Starts in the past and leaps to the present, so that the charts open on deliveries that ran. */
export class DemoClock {
  #behindMs = HISTORY_MS;
  #presentSince: number | null = null;

  readonly now = (): number => Date.now() - this.#behindMs;

  /** The time since it reached the present; negative until then. */
  get liveMs(): number {
    return this.#presentSince === null ? -this.#behindMs : Date.now() - this.#presentSince;
  }

  leap(ms: number): void {
    this.#behindMs = Math.max(0, this.#behindMs - ms);
    if (this.#behindMs === 0) this.#presentSince ??= Date.now();
  }
}
