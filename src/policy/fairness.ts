/**
 * Shares a worker's sockets and bytes among lanes.
 *
 * A lane may take more only while it holds less than what is still free. So its share shrinks as
 * others fill up, and lanes that all hang at once still leave room for one more. New and failing
 * lanes play the same game inside half of the worker. A further quarter is open to those with
 * nothing in flight, because one request is all that a healthy lane needs to prove itself.
 */

export interface Load {
  sockets: number;
  bytes: number;
}

/** What a worker has in flight. Plain data, so that it can travel to the store with a claim. */
export interface WorkerLoad {
  all: Load;
  unproven: Load;
}

export const CAPACITY: Load = { sockets: 2048, bytes: 128 * 1024 * 1024 };
const UNPROVEN_CAPACITY = shareOfCapacity(0.5);
const FIRST_REQUEST_CAPACITY = shareOfCapacity(0.75);

export const NO_LOAD: Load = { sockets: 0, bytes: 0 };
export const IDLE_WORKER: WorkerLoad = { all: NO_LOAD, unproven: NO_LOAD };

/** The load of one request. However large a payload is, an idle worker has room for it. */
export function loadOf(payloadBytes: number): Load {
  return { sockets: 1, bytes: Math.min(payloadBytes, UNPROVEN_CAPACITY.bytes) };
}

/** How much more a lane that holds `held` may ask for. */
export function roomFor(worker: WorkerLoad, held: Load, proven: boolean): Load {
  const free = minus(CAPACITY, worker.all);
  const allowed = held.sockets === 0 ? FIRST_REQUEST_CAPACITY : UNPROVEN_CAPACITY;
  const freeToLane = proven ? free : smaller(free, minus(allowed, worker.unproven));
  return minus(freeToLane, held);
}

export function fits(request: Load, room: Load): boolean {
  return request.sockets <= room.sockets && request.bytes <= room.bytes;
}

export function occupy(worker: WorkerLoad, load: Load, proven: boolean): WorkerLoad {
  return {
    all: plus(worker.all, load),
    unproven: proven ? worker.unproven : plus(worker.unproven, load),
  };
}

export function vacate(worker: WorkerLoad, load: Load, proven: boolean): WorkerLoad {
  return occupy(worker, minus(NO_LOAD, load), proven);
}

export function plus(a: Load, b: Load): Load {
  return { sockets: a.sockets + b.sockets, bytes: a.bytes + b.bytes };
}

export function minus(a: Load, b: Load): Load {
  return { sockets: a.sockets - b.sockets, bytes: a.bytes - b.bytes };
}

function shareOfCapacity(share: number): Load {
  return { sockets: CAPACITY.sockets * share, bytes: CAPACITY.bytes * share };
}

function smaller(a: Load, b: Load): Load {
  return { sockets: Math.min(a.sockets, b.sockets), bytes: Math.min(a.bytes, b.bytes) };
}
