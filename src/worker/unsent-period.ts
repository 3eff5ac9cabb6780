/** Tells when a worker has given back every lease for a long time, for want of something. */
export class UnsentPeriod {
  readonly #limitMs: number;
  /** Null once a request has been made. */
  #period: { from: number; to: number } | null = null;

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
  }

  get hasBegun(): boolean {
    return this.#period !== null;
  }

  isTooLong(now: number): boolean {
    if (!this.#period) return false;

    const { from, to } = this.#period;
    return to - from >= this.#limitMs && now - to < this.#limitMs;
  }

  /** After a long gap a new period starts, because nothing is known to have failed in the gap. */
  extend(now: number): void {
    const last = this.#period;
    this.#period = { from: last && now - last.to < this.#limitMs ? last.from : now, to: now };
  }

  end(): void {
    this.#period = null;
  }
}
