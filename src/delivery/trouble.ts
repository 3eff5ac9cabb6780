import { isTemporary } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";

/** Logs the start and the end of a loop's trouble with the store, rather than every try. */
export class Trouble {
  readonly #logger: Logger;
  readonly #activity: string;
  #failures = 0;

  constructor(logger: Logger, activity: string) {
    this.#logger = logger;
    this.#activity = activity;
  }

  get isOngoing(): boolean {
    return this.#failures > 0;
  }

  /** Returns how many milliseconds to wait before the next try. */
  failed(error: unknown): number {
    if (this.#failures === 0) {
      const fields = isTemporary(error) ? { cause: error.message } : { err: error };
      this.#logger.error(fields, `${this.#activity} is interrupted, and will keep trying`);
    }
    this.#failures += 1;
    return Math.min(50 * 2 ** this.#failures, 1000);
  }

  succeeded(): void {
    if (this.#failures > 0) this.#logger.info({}, `${this.#activity} has resumed`);
    this.#failures = 0;
  }
}
