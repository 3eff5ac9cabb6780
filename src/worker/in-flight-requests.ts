import type { InFlightLoad } from "../operations/dispatch/claim.ts";
import type { ClaimedDelivery } from "../operations/dispatch/leases.ts";
import type { Load } from "../policy/fairness.ts";
import { IDLE_WORKER, loadOf, minus, NO_LOAD, occupy, plus, vacate } from "../policy/fairness.ts";

/** Counts the sockets and payload bytes that this worker's requests are using. */
export class InFlightRequests {
  #worker = IDLE_WORKER;
  readonly #lanes = new Map<number, Load>();

  get count(): number {
    return this.#worker.all.sockets;
  }

  loadFor(laneIds: number[]): InFlightLoad {
    const lanes = new Map(laneIds.map((laneId) => [laneId, this.#loadOfLane(laneId)]));
    return { worker: this.#worker, lanes };
  }

  start({ lease: { laneId }, event, proven }: ClaimedDelivery): void {
    const load = loadOf(event.payload.length);
    this.#worker = occupy(this.#worker, load, proven);
    this.#lanes.set(laneId, plus(this.#loadOfLane(laneId), load));
  }

  finish({ lease: { laneId }, event, proven }: ClaimedDelivery): void {
    const load = loadOf(event.payload.length);
    this.#worker = vacate(this.#worker, load, proven);

    const remaining = minus(this.#loadOfLane(laneId), load);
    if (remaining.sockets === 0) this.#lanes.delete(laneId);
    else this.#lanes.set(laneId, remaining);
  }

  #loadOfLane(laneId: number): Load {
    return this.#lanes.get(laneId) ?? NO_LOAD;
  }
}
