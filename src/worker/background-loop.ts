import { isTemporary } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";

/** One step of a chore. It returns how many milliseconds to rest before the next. */
export type LoopStep = () => Promise<number>;

/** Background work that repeats until it is stopped, and outlasts any trouble with the store. */
export class BackgroundLoop {
  readonly #sleeper = new InterruptibleSleep();
  readonly #running: Promise<void>;
  #isWoken = false;
  #isStopping = false;

  constructor(activity: string, logger: Logger, step: LoopStep) {
    this.#running = this.#run(new ErrorBackoff(logger, activity), step);
  }

  /** Cuts the rest short, or the next one if a step is under way. */
  wake(): void {
    this.#isWoken = true;
    this.#sleeper.interrupt();
  }

  /** Resolves when the step that is under way has ended. */
  stop(): Promise<void> {
    this.#isStopping = true;
    this.wake();
    return this.#running;
  }

  async #run(backoff: ErrorBackoff, step: LoopStep): Promise<void> {
    // The step may use what is still being constructed around this chore.
    await null;

    while (!this.#isStopping) {
      this.#isWoken = false;
      let delayMs: number;
      try {
        delayMs = await step();
        backoff.succeeded();
      } catch (error) {
        delayMs = backoff.failed(error);
        this.#isWoken = this.#isStopping;
      }
      if (!this.#isWoken && delayMs > 0) await this.#sleeper.sleep(delayMs);
    }
  }
}

/** Longer than this, and `setTimeout` fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The sleep of one loop, which can be cut short. */
export class InterruptibleSleep {
  #wake: (() => void) | null = null;

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.interrupt(), Math.min(Math.ceil(ms), MAX_TIMER_MS));
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  interrupt(): void {
    this.#wake?.();
    this.#wake = null;
  }
}

/** Logs the start and the end of a loop's trouble with the store, rather than every try. */
export class ErrorBackoff {
  readonly #logger: Logger;
  readonly #activity: string;
  #failures = 0;

  constructor(logger: Logger, activity: string) {
    this.#logger = logger;
    this.#activity = activity;
  }

  get isFailing(): boolean {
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
