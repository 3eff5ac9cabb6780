import { isTemporary } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";

/** One step of a background loop. It returns how many milliseconds to sleep before the next. */
export type LoopStep = () => Promise<number>;

/** Runs a step repeatedly until it is stopped. A step that throws is retried with backoff. */
export class BackgroundLoop {
  readonly #sleeper = new InterruptibleSleep();
  readonly #running: Promise<void>;
  #isWoken = false;
  #isStopping = false;

  constructor(activity: string, logger: Logger, step: LoopStep) {
    this.#running = this.#run(new ErrorBackoff(logger, activity), step);
  }

  /** Ends the current sleep, or skips the next one if a step is running. */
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
    // Yield first, because the step may use the object that is constructing this loop.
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

/** `setTimeout` fires immediately for longer delays. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** A sleep that another task can end early. It supports one sleeper at a time. */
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

/**
 * Backoff for a loop that keeps failing. It logs the first failure and the recovery, not each try.
 */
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
