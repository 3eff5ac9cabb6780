import type { Capacity, Load, Usage } from "../../policy/fairness.ts";
import { NO_LOAD, NO_USAGE, occupy, plus, roomFor } from "../../policy/fairness.ts";

/** What a worker has in flight. A tenant or a lane with nothing in flight has no entry. */
export interface InFlightLoad {
  capacity: Capacity;
  worker: Usage;
  tenants: Map<string, Usage>;
  lanes: Map<number, Load>;
}

/** Whose share a request counts toward. */
export interface LoadOwner {
  laneId: number;
  tenant: string;
  proven: boolean;
}

export function copyLoad({ capacity, worker, tenants, lanes }: InFlightLoad): InFlightLoad {
  return { capacity, worker, tenants: new Map(tenants), lanes: new Map(lanes) };
}

export function roomOf(inFlight: InFlightLoad, { laneId, tenant, proven }: LoadOwner): Load {
  const holdings = {
    worker: inFlight.worker,
    tenant: inFlight.tenants.get(tenant) ?? NO_USAGE,
    lane: inFlight.lanes.get(laneId) ?? NO_LOAD,
  };
  return roomFor(inFlight.capacity, holdings, proven);
}

/** Counts a request that starts or, with its load negated, one that has finished. */
export function addLoad(inFlight: InFlightLoad, owner: LoadOwner, load: Load): void {
  const { laneId, tenant, proven } = owner;
  inFlight.worker = occupy(inFlight.worker, load, proven);

  const ofTenant = occupy(inFlight.tenants.get(tenant) ?? NO_USAGE, load, proven);
  if (ofTenant.all.sockets === 0) inFlight.tenants.delete(tenant);
  else inFlight.tenants.set(tenant, ofTenant);

  const ofLane = plus(inFlight.lanes.get(laneId) ?? NO_LOAD, load);
  if (ofLane.sockets === 0) inFlight.lanes.delete(laneId);
  else inFlight.lanes.set(laneId, ofLane);
}
