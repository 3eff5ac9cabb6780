import type { Logger } from "../model/logger.ts";
import type { Store } from "../store/store.ts";
import { Alarm } from "./alarm.ts";
import { logAttempts } from "./attempt-log.ts";
import { Trouble } from "./trouble.ts";

/**
 * Sweeps the lanes that it is given, one batch each in turn. A sweep ends by waking its lane, and
 * the look that follows asks for another if there is more.
 */
export class Sweeper {
  readonly #lanes = new Set<number>();
  readonly #alarm = new Alarm();
  readonly #running: Promise<void>;
  #isStopping = false;

  constructor(store: Pick<Store, "sweepLane">, logger: Logger) {
    this.#running = this.#run(store, logger);
  }

  add(laneId: number): void {
    this.#lanes.add(laneId);
    if (this.#lanes.size === 1) this.#alarm.ring();
  }

  stop(): Promise<void> {
    this.#isStopping = true;
    this.#alarm.ring();
    return this.#running;
  }

  async #run(store: Pick<Store, "sweepLane">, logger: Logger): Promise<void> {
    const trouble = new Trouble(logger, "Sweeping");

    while (!this.#isStopping) {
      const [laneId] = this.#lanes;
      if (laneId === undefined) {
        await this.#alarm.sleep(Infinity);
        continue;
      }

      this.#lanes.delete(laneId);
      try {
        const { interrupted, finished, destinationId } = await store.sweepLane(laneId);
        trouble.succeeded();
        logAttempts(logger, interrupted);
        if (finished > 0 && destinationId) {
          logger.warn({ destinationId, count: finished }, "Waiting deliveries became dead letters");
        }
      } catch (error) {
        this.#lanes.add(laneId);
        await this.#alarm.sleep(trouble.failed(error));
      }
    }
  }
}
