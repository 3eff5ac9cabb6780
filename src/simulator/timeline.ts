export interface Step {
  /** The average over the step. */
  requestsPerSecond: number;
  /** Unfinished deliveries at the end of the step. */
  waiting: number;
}

/** Counts requests and unfinished deliveries in equal steps of time. */
export class Timeline {
  readonly #stepMs: number;
  readonly #counts: { requests: number; backlogChange: number }[] = [];

  constructor(stepMs: number) {
    this.#stepMs = stepMs;
  }

  addRequest(now: number): void {
    this.#countsAt(now).requests += 1;
  }

  changeBacklog(now: number, change: number): void {
    this.#countsAt(now).backlogChange += change;
  }

  /** The steps that are complete at `now`, with each count multiplied by `weight`. */
  stepsUntil(now: number, weight: number): Step[] {
    let waiting = 0;
    return this.#counts.slice(0, Math.floor(now / this.#stepMs)).map((counts) => {
      waiting += counts.backlogChange;
      return {
        requestsPerSecond: (counts.requests * weight * 1000) / this.#stepMs,
        waiting: waiting * weight,
      };
    });
  }

  #countsAt(now: number) {
    const step = Math.floor(now / this.#stepMs);
    let counts = this.#counts[step];
    while (!counts) {
      this.#counts.push({ requests: 0, backlogChange: 0 });
      counts = this.#counts[step];
    }
    return counts;
  }
}
