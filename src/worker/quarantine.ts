import type { Completion } from "../operations/dispatch/leases.ts";
import type { DispatchRequest } from "../operations/dispatch/record-and-claim.ts";
import type { LaneScheduler } from "./lane-scheduler.ts";

const QUARANTINE_MS = 2000;

/**
 * Holds back a lane whose dispatch transaction fails even when it runs alone, so that it cannot keep
 * failing the transactions of other lanes. Its results are held too, and nothing is claimed from it
 * until they have been recorded.
 */
export class Quarantine {
  readonly #scheduler: LaneScheduler;
  readonly #lanes = new Map<number, { completions: Completion[]; until: number }>();

  constructor(scheduler: LaneScheduler) {
    this.#scheduler = scheduler;
  }

  add(laneId: number, completions: Completion[], now: number): void {
    this.#lanes.set(laneId, { completions, until: now + QUARANTINE_MS });
    this.#scheduler.schedule(laneId, now + QUARANTINE_MS);
  }

  /** Removes quarantined lanes from a cycle's work, and adds those whose quarantine has ended. */
  filter(work: CycleWork, now: number): CycleWork {
    const laneIds = new Set(work.laneIds);
    let { completions } = work;

    for (const [laneId, held] of this.#lanes) {
      if (held.until <= now) {
        this.#lanes.delete(laneId);
        laneIds.add(laneId);
        completions = [...held.completions, ...completions];
      } else {
        this.#scheduler.schedule(laneId, held.until);
        laneIds.delete(laneId);
        held.completions.push(...completions.filter(({ lease }) => lease.laneId === laneId));
        completions = completions.filter(({ lease }) => lease.laneId !== laneId);
      }
    }
    return { completions, laneIds: [...laneIds] };
  }
}

/** The results to record and the lanes to claim from, in one dispatch cycle. */
export type CycleWork = Pick<DispatchRequest, "completions" | "laneIds">;
