import type { Logger } from "../model/logger.ts";
import { Alarm } from "./alarm.ts";
import { Trouble } from "./trouble.ts";

/** One step of a chore. It returns how many milliseconds to rest before the next. */
export type ChoreStep = () => Promise<number>;

/** Background work that repeats until it is stopped, and outlasts any trouble with the store. */
export class Chore {
  readonly #alarm = new Alarm();
  readonly #running: Promise<void>;
  #isWanted = false;
  #isStopping = false;

  constructor(activity: string, logger: Logger, step: ChoreStep) {
    this.#running = this.#run(new Trouble(logger, activity), step);
  }

  /** Cuts the rest short, or the next one if a step is under way. */
  wake(): void {
    this.#isWanted = true;
    this.#alarm.ring();
  }

  /** Resolves when the step that is under way has ended. */
  stop(): Promise<void> {
    this.#isStopping = true;
    this.wake();
    return this.#running;
  }

  async #run(trouble: Trouble, step: ChoreStep): Promise<void> {
    // The step may use what is still being constructed around this chore.
    await null;

    while (!this.#isStopping) {
      this.#isWanted = false;
      let restMs: number;
      try {
        restMs = await step();
        trouble.succeeded();
      } catch (error) {
        restMs = trouble.failed(error);
        this.#isWanted = this.#isStopping;
      }
      if (!this.#isWanted && restMs > 0) await this.#alarm.sleep(restMs);
    }
  }
}
