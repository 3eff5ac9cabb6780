import type { Logger } from "../model/logger.ts";
import type { Store } from "../operations/store.ts";
import { BackgroundLoop } from "./background-loop.ts";

/**
 * Runs sweeps for the lanes that it is given, one batch each in turn. A sweep wakes its lane, and
 * the claim that follows asks for another sweep if more is left.
 */
export class Sweeper {
  readonly #lanes = new Set<number>();
  readonly #loop: BackgroundLoop;

  constructor(store: Pick<Store, "sweepLane">, logger: Logger) {
    this.#loop = new BackgroundLoop("Sweeping", logger, () => this.#sweepNext(store, logger));
  }

  add(laneId: number): void {
    this.#lanes.add(laneId);
    if (this.#lanes.size === 1) this.#loop.wake();
  }

  stop(): Promise<void> {
    return this.#loop.stop();
  }

  async #sweepNext(store: Pick<Store, "sweepLane">, logger: Logger): Promise<number> {
    const [laneId] = this.#lanes;
    if (laneId === undefined) return Infinity;

    this.#lanes.delete(laneId);
    const { finished, destinationId } = await store.sweepLane(laneId).catch((error) => {
      this.#lanes.add(laneId);
      throw error;
    });
    if (finished > 0 && destinationId) {
      logger.warn({ destinationId, count: finished }, "Waiting deliveries became dead letters");
    }
    return 0;
  }
}
