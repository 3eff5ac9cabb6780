/** The most moments that fall within any one window, wherever it starts. */
export class Peak {
  most = 0;
  readonly #windowMs: number;
  #moments: number[] = [];
  #oldest = 0;

  constructor(windowMs: number) {
    this.#windowMs = windowMs;
  }

  add(now: number): void {
    this.#moments.push(now);
    while ((this.#moments[this.#oldest] ?? now) <= now - this.#windowMs) this.#oldest++;

    const inWindow = this.#moments.length - this.#oldest;
    this.most = Math.max(this.most, inWindow);

    if (this.#oldest > inWindow) {
      this.#moments = this.#moments.slice(this.#oldest);
      this.#oldest = 0;
    }
  }
}
