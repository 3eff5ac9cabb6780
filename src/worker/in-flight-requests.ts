import type { InFlightLoad } from "../operations/dispatch/in-flight-load.ts";
import { addLoad, copyLoad } from "../operations/dispatch/in-flight-load.ts";
import type { ClaimedDelivery } from "../operations/dispatch/leases.ts";
import { capacityOf, loadOf, NO_USAGE, negate } from "../policy/fairness.ts";

/** Counts the sockets and payload bytes that this worker's requests are using. */
export class InFlightRequests {
  readonly #load: InFlightLoad;

  constructor(maxSockets: number) {
    const capacity = capacityOf(maxSockets);
    this.#load = { capacity, worker: NO_USAGE, tenants: new Map(), lanes: new Map() };
  }

  get count(): number {
    return this.#load.worker.all.sockets;
  }

  /** A copy, for a claim whose lanes are not known yet. */
  wholeLoad(): InFlightLoad {
    return copyLoad(this.#load);
  }

  /** A copy with only the entries that a claim from these lanes needs. */
  loadFor(laneIds: number[], tenants: string[]): InFlightLoad {
    const load = this.#load;
    return { ...load, tenants: pick(load.tenants, tenants), lanes: pick(load.lanes, laneIds) };
  }

  start({ owner, event }: ClaimedDelivery): void {
    addLoad(this.#load, owner, loadOf(event.size));
  }

  finish({ owner, event }: ClaimedDelivery): void {
    addLoad(this.#load, owner, negate(loadOf(event.size)));
  }
}

function pick<Key, Value>(all: Map<Key, Value>, keys: Key[]): Map<Key, Value> {
  const picked = new Map<Key, Value>();
  for (const key of keys) {
    const value = all.get(key);
    if (value) picked.set(key, value);
  }
  return picked;
}
