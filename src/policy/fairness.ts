/**
 * Shares a worker's sockets and bytes: first among tenants, then among each tenant's lanes.
 *
 * The more a tenant holds, the more of the worker it must leave free. So a tenant that is alone
 * gets all but a reserve, and what a finished request frees goes to the tenants that hold least.
 * A lane likewise must leave part of its tenant's room to the tenant's other lanes.
 *
 * Unproven lanes, those that are new or failing, are also confined to a part of the worker, which
 * is shared by the same rules.
 */

export interface Load {
  sockets: number;
  bytes: number;
}

/** What a worker or a tenant has in flight. Plain data, so that it can travel with a claim. */
export interface Usage {
  all: Load;
  unproven: Load;
}

/** What is in flight for one lane, for its tenant, and on the whole worker. */
export interface Holdings {
  worker: Usage;
  tenant: Usage;
  lane: Load;
}

/** The most that may be in flight on a worker. */
export interface Capacity {
  all: Load;
  unproven: Load;
  /** Larger than `unproven`, because one request is all that a healthy lane needs to prove itself. */
  firstRequests: Load;
}

/** A worker's capacity, unless its process may not open this many sockets. */
export const CAPACITY: Load = { sockets: 2048, bytes: 128 * 1024 * 1024 };

/** The share that a tenant leaves free when it is alone. That of the bytes fits a 25 MB payload. */
const RESERVE: Load = { sockets: 1 / 8, bytes: 1 / 4 };

/** From one socket to all of them is about eleven doublings. */
const RESERVE_STEPS = 11;

export const NO_LOAD: Load = { sockets: 0, bytes: 0 };
export const NO_USAGE: Usage = { all: NO_LOAD, unproven: NO_LOAD };

export function capacityOf(maxSockets: number): Capacity {
  const all = { ...CAPACITY, sockets: Math.min(maxSockets, CAPACITY.sockets) };
  return {
    all,
    // After its reserve, this leaves half of the worker to the unproven lanes of one tenant.
    unproven: eachResource((name) => Math.ceil(all[name] / 2 / (1 - RESERVE[name]))),
    firstRequests: eachResource((name) => Math.ceil(all[name] * 0.75)),
  };
}

/** The load of one request. However large a payload is, an idle worker has room for it. */
export function loadOf(payloadBytes: number): Load {
  return { sockets: 1, bytes: Math.min(payloadBytes, CAPACITY.bytes / 2) };
}

/** How much more a lane may ask for. */
export function roomFor(capacity: Capacity, holdings: Holdings, proven: boolean): Load {
  const { worker, tenant, lane } = holdings;
  const unprovenLimit = lane.sockets === 0 ? capacity.firstRequests : capacity.unproven;

  return eachResource((name) => {
    const overall = tenantRoom(name, capacity.all, worker.all, tenant.all);
    const asUnproven = proven
      ? Infinity
      : tenantRoom(name, unprovenLimit, worker.unproven, tenant.unproven);
    return Math.floor(Math.min(overall, asUnproven) - lane[name] / 2);
  });
}

/**
 * What is free, less what the tenant must leave for others. That grows by the same step each time
 * the tenant's holding doubles, from nothing up to the whole reserve. Were it proportional to the
 * holding, four tenants that hang one after another would leave nothing for a fifth.
 */
function tenantRoom(name: keyof Load, limit: Load, used: Load, held: Load): number {
  const reserve = limit[name] * RESERVE[name];
  const heldShare = held[name] / (limit[name] - reserve);
  const steps = Math.log2(1 + heldShare * (2 ** RESERVE_STEPS - 1));
  return limit[name] - used[name] - (reserve * steps) / RESERVE_STEPS;
}

export function fits(request: Load, room: Load): boolean {
  return request.sockets <= room.sockets && request.bytes <= room.bytes;
}

/** Smaller turns would spend more time on loading lanes than on sending. */
const MIN_TURN = 4;

/** How many requests each tenant may start in a dispatch cycle that aims at `cycleSize` in all. */
export function turnSize(cycleSize: number, tenants: number): number {
  return Math.max(MIN_TURN, Math.ceil(cycleSize / tenants));
}

export function occupy(usage: Usage, load: Load, proven: boolean): Usage {
  return {
    all: plus(usage.all, load),
    unproven: proven ? usage.unproven : plus(usage.unproven, load),
  };
}

export function plus(a: Load, b: Load): Load {
  return { sockets: a.sockets + b.sockets, bytes: a.bytes + b.bytes };
}

export function negate({ sockets, bytes }: Load): Load {
  return { sockets: -sockets, bytes: -bytes };
}

function eachResource(amountOf: (name: keyof Load) => number): Load {
  return { sockets: amountOf("sockets"), bytes: amountOf("bytes") };
}
