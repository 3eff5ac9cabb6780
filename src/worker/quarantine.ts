import type { Logger } from "../model/logger.ts";
import type { Completion } from "../operations/dispatch/leases.ts";
import type { CycleWork } from "../operations/dispatch/record-and-claim.ts";
import { WakeupHeap } from "./wakeup-heap.ts";

export const FAILED_LANE_RETRY_MS = 2000;

// Another worker's cycle holds a lane for milliseconds, so the first retries come quickly.
const MIN_LOCKED_RETRY_MS = 5;
const MAX_LOCKED_RETRY_MS = 250;

/** No transaction of the gateway holds a lane for this long. */
const LOCKED_TOO_LONG_MS = 30_000;

const MAX_RETRIES_PER_CYCLE = 16;

const PROBLEMS = {
  failed: "Some destinations' deliveries cannot be claimed or recorded. The log names the cause.",
  locked: "Some destinations are locked by a long database transaction. Find it and end it.",
};

/** A lane that cannot be worked on, while others may be. */
export interface StuckLane {
  laneId: number;
  /** A sentence for the operator. */
  problem: string;
}

interface QuarantinedLane {
  cause: keyof typeof PROBLEMS;
  since: number;
  /** The results that wait to be recorded. */
  completions: Completion[];
}

/**
 * Keeps lanes that cannot be worked out of the cycles of the others, and retries them. Such a lane
 * is locked by another transaction, or its own transaction fails. Its results are kept here, and
 * nothing is claimed from it until they have been recorded.
 */
export class Quarantine {
  readonly #logger: Logger;
  readonly #lanes = new Map<number, QuarantinedLane>();
  readonly #retries = new WakeupHeap();
  #maxLockedRetryMs = MAX_LOCKED_RETRY_MS;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  get isEmpty(): boolean {
    return this.#lanes.size === 0;
  }

  /** Whether results are waiting only for a lock, and so are worth delaying a shutdown for. */
  get hasLockedResults(): boolean {
    return [...this.#lanes.values()].some(
      ({ cause, completions }) => cause === "locked" && completions.length > 0,
    );
  }

  /** The lanes that have failed, or have been locked for too long. */
  stuckLanes(now: number): StuckLane[] {
    return [...this.#lanes]
      .filter(([, { cause, since }]) => cause === "failed" || now - since >= LOCKED_TOO_LONG_MS)
      .map(([laneId, { cause }]) => ({ laneId, problem: PROBLEMS[cause] }));
  }

  nextAt(): number {
    return this.#retries.nextAt();
  }

  /** For a shutdown, which has only seconds to find a busy lane free between others' cycles. */
  stopBackingOff(): void {
    this.#maxLockedRetryMs = MIN_LOCKED_RETRY_MS;
  }

  addLocked(laneId: number, completions: Completion[], now: number): void {
    const known = this.#lanes.get(laneId);
    const { cause, since } = known ?? { cause: "locked", since: now };
    this.#lanes.set(laneId, { cause, since, completions });

    const waitMs = Math.min(
      Math.max((now - since) / 4, MIN_LOCKED_RETRY_MS),
      this.#maxLockedRetryMs,
    );
    this.#retries.schedule(laneId, now + waitMs);
  }

  addFailed(laneId: number, completions: Completion[], error: unknown, now: number): void {
    if (this.#lanes.get(laneId)?.cause !== "failed") {
      const fields = { err: error, laneIds: [laneId] };
      this.#logger.error(fields, "Dispatching for a lane failed, and will be retried");
    }
    this.#lanes.set(laneId, { cause: "failed", since: now, completions });
    this.#retries.schedule(laneId, now + FAILED_LANE_RETRY_MS);
  }

  /** Takes note that a cycle has worked the lane, or has found it gone. */
  release(laneId: number): void {
    if (this.#lanes.get(laneId)?.cause === "failed") {
      this.#logger.info({ laneIds: [laneId] }, "Dispatching for a lane has resumed");
    }
    this.#lanes.delete(laneId);
  }

  /**
   * Removes quarantined lanes from a cycle's work, and adds those that are due for a retry. A lane
   * that failed gets a cycle of its own, so that it cannot fail the others' again.
   */
  toCycles(work: CycleWork, now: number): CycleWork[] {
    if (this.#lanes.size === 0) return [work];

    const shared: CycleWork = { completions: [], laneIds: [] };
    for (const completion of work.completions) {
      const laneId = completion.lease.laneId;
      (this.#isWaiting(laneId) ? this.#lanes.get(laneId) : shared)?.completions.push(completion);
    }
    shared.laneIds = work.laneIds.filter((laneId) => !this.#isWaiting(laneId));

    const cycles = [shared];
    for (const laneId of this.#retries.takeDue(now, MAX_RETRIES_PER_CYCLE)) {
      const lane = this.#lanes.get(laneId);
      const completions = lane?.completions.splice(0) ?? [];
      if (lane?.cause === "failed") {
        cycles.push({ completions, laneIds: [laneId] });
      } else {
        shared.completions.push(...completions);
        shared.laneIds.push(laneId);
      }
    }
    return cycles;
  }

  /** False for a lane whose retry a database outage cut short: it goes with the next cycle. */
  #isWaiting(laneId: number): boolean {
    return this.#retries.has(laneId);
  }
}
