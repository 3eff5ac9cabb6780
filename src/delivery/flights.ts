import {
  IDLE_WORKER,
  type Load,
  loadOf,
  minus,
  NO_LOAD,
  occupy,
  plus,
  vacate,
} from "../policy/fairness.ts";
import type { Occupancy } from "../store/queue/claim.ts";
import type { Lease } from "../store/queue/lease.ts";

/** The books on the sockets and bytes that this worker has in flight. */
export class Flights {
  #worker = IDLE_WORKER;
  readonly #lanes = new Map<number, Load>();

  get count(): number {
    return this.#worker.all.sockets;
  }

  occupancy(laneIds: number[]): Occupancy {
    return { worker: this.#worker, lanes: new Map(laneIds.map((id) => [id, this.#heldBy(id)])) };
  }

  /** Returns the function to call when the request has ended. */
  add({ ticket: { laneId }, event, proven }: Lease): () => void {
    const load = loadOf(event.payload.length);
    this.#worker = occupy(this.#worker, load, proven);
    this.#lanes.set(laneId, plus(this.#heldBy(laneId), load));

    return () => {
      this.#worker = vacate(this.#worker, load, proven);
      const held = minus(this.#heldBy(laneId), load);
      if (held.sockets === 0) this.#lanes.delete(laneId);
      else this.#lanes.set(laneId, held);
    };
  }

  #heldBy(laneId: number): Load {
    return this.#lanes.get(laneId) ?? NO_LOAD;
  }
}
