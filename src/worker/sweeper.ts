import { isTemporary } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";
import type { Store } from "../operations/store.ts";
import { BackgroundLoop } from "./background-loop.ts";
import { FAILED_LANE_RETRY_MS, type StuckLane } from "./quarantine.ts";
import { TenantQueue } from "./tenant-queue.ts";
import { WakeupHeap } from "./wakeup-heap.ts";

/**
 * Runs sweeps for the lanes that it is given, one batch at a time, with tenants taking turns. A
 * sweep wakes its lane, and the claim that follows asks for another sweep if more is left.
 */
export class Sweeper {
  readonly #store: Pick<Store, "sweepLane">;
  readonly #logger: Logger;
  readonly #tenantOf: (laneId: number) => string;
  readonly #loop: BackgroundLoop;

  readonly #waiting = new TenantQueue();
  /** The lanes whose last sweep failed. Each is retried on its own timer, and delays no other. */
  readonly #failed = new Set<number>();
  readonly #retries = new WakeupHeap();

  constructor(
    store: Pick<Store, "sweepLane">,
    logger: Logger,
    tenantOf: (laneId: number) => string,
  ) {
    this.#store = store;
    this.#logger = logger;
    this.#tenantOf = tenantOf;
    this.#loop = new BackgroundLoop("Sweeping", logger, () => this.#sweepNext());
  }

  stuckLanes(): StuckLane[] {
    const problem =
      "Some destinations' expired deliveries cannot be cleaned up. The log names the cause.";
    return [...this.#failed].map((laneId) => ({ laneId, problem }));
  }

  add(laneId: number): void {
    if (this.#failed.has(laneId)) return;

    const wasIdle = this.#waiting.tenantCount === 0;
    this.#enqueue(laneId);
    if (wasIdle) this.#loop.wake();
  }

  stop(): Promise<void> {
    return this.#loop.stop();
  }

  #enqueue(laneId: number): void {
    this.#waiting.add(laneId, this.#tenantOf(laneId));
  }

  async #sweepNext(): Promise<number> {
    for (const laneId of this.#retries.takeDue(performance.now(), Infinity)) this.#enqueue(laneId);

    const [laneId] = this.#waiting.take(1);
    if (laneId === undefined) return this.#retries.nextAt() - performance.now();

    try {
      await this.#sweep(laneId);
    } catch (error) {
      if (isTemporary(error)) {
        this.#enqueue(laneId);
        throw error;
      }
      this.#retryLater(laneId, error);
    }
    return 0;
  }

  async #sweep(laneId: number): Promise<void> {
    const { finished, destinationId } = await this.#store.sweepLane(laneId, { skipLocked: true });
    this.#failed.delete(laneId);

    if (finished > 0 && destinationId) {
      const fields = { destinationId, count: finished };
      this.#logger.warn(fields, "Waiting deliveries became dead letters");
    }
  }

  #retryLater(laneId: number, error: unknown): void {
    if (!this.#failed.has(laneId)) {
      const fields = { err: error, laneIds: [laneId] };
      this.#logger.error(fields, "Sweeping a lane failed, and will be retried");
    }
    this.#failed.add(laneId);
    this.#retries.schedule(laneId, performance.now() + FAILED_LANE_RETRY_MS);
  }
}
