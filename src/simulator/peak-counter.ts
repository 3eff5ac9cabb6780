/** Finds the largest number of timestamps within a sliding window of `windowMs`. */
export class PeakCounter {
  max = 0;
  readonly #windowMs: number;
  #timestamps: number[] = [];
  #oldest = 0;

  constructor(windowMs: number) {
    this.#windowMs = windowMs;
  }

  add(now: number): void {
    this.#timestamps.push(now);
    while ((this.#timestamps[this.#oldest] ?? now) <= now - this.#windowMs) this.#oldest++;

    const inWindow = this.#timestamps.length - this.#oldest;
    this.max = Math.max(this.max, inWindow);

    if (this.#oldest > inWindow) {
      this.#timestamps = this.#timestamps.slice(this.#oldest);
      this.#oldest = 0;
    }
  }
}
