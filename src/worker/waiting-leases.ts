import { LRUCache } from "lru-cache";
import type { ClaimedDelivery, Completion } from "../operations/dispatch/leases.ts";
import { type HttpResult, isSuccess } from "../policy/classification.ts";
import { LEASE_AHEAD_MS, leasesEarnedBy } from "../policy/lease-ahead.ts";

/** A lane is not leased ahead for this long after a failure. By then the failure is on record. */
const PAUSE_MS = 2000;
const MAX_PAUSED_LANES = 10_000;

/** A claimed delivery, and when its claim began and ended, on `performance.now()`. */
export interface HeldLease {
  delivery: ClaimedDelivery;
  claimedAt: number;
  receivedAt: number;
}

interface LaneSlots {
  started: number;
  waiting: HeldLease[];
  /** Fires when the first waiting lease may no longer start. */
  timer: NodeJS.Timeout | null;
}

/**
 * Starts a worker's claimed deliveries. One that was leased ahead waits here until its lane has a
 * free slot. It is given back if that takes too long, or as soon as a request of its lane fails.
 */
export class WaitingLeases {
  readonly #start: (lease: HeldLease) => void;
  readonly #giveBack: (delivery: ClaimedDelivery) => void;
  readonly #lanes = new Map<number, LaneSlots>();
  readonly #paused = new LRUCache<number, true>({ max: MAX_PAUSED_LANES, ttl: PAUSE_MS });

  constructor(start: (lease: HeldLease) => void, giveBack: (delivery: ClaimedDelivery) => void) {
    this.#start = start;
    this.#giveBack = giveBack;
  }

  /** By lane, how many leases ahead to ask for in the cycle that records these completions. */
  wantedAfter(completions: Completion[]): Map<number, number> {
    const wanted = new Map<number, number>();
    for (const { lease, result } of completions) {
      const earned = result && !this.#paused.has(lease.laneId) && leasesEarnedBy(result.durationMs);
      if (earned) wanted.set(lease.laneId, (wanted.get(lease.laneId) ?? 0) + earned);
    }
    return wanted;
  }

  add(lease: HeldLease): void {
    const { owner, waitsBehind } = lease.delivery;
    if (waitsBehind !== null && this.#paused.has(owner.laneId)) {
      this.#giveBack(lease.delivery);
      return;
    }

    const lane = this.#lanes.get(owner.laneId) ?? { started: 0, waiting: [], timer: null };
    this.#lanes.set(owner.laneId, lane);
    if (waitsBehind === null) {
      lane.started += 1;
      this.#start(lease);
    } else {
      lane.waiting.push(lease);
      this.#advance(owner.laneId, lane);
    }
  }

  /** Frees the slot of a request that has ended, or could not be made. */
  finish(laneId: number, result: HttpResult | null): void {
    const lane = this.#lanes.get(laneId);
    if (!lane) return;

    lane.started -= 1;
    if (isSuccess(result)) this.#advance(laneId, lane);
    else this.#pause(laneId);
  }

  giveBack(laneId: number): void {
    const lane = this.#lanes.get(laneId);
    if (!lane) return;

    for (const { delivery } of lane.waiting.splice(0)) this.#giveBack(delivery);
    this.#advance(laneId, lane);
  }

  giveBackAll(): void {
    for (const laneId of this.#lanes.keys()) this.giveBack(laneId);
  }

  #pause(laneId: number): void {
    this.#paused.set(laneId, true);
    this.giveBack(laneId);
  }

  /** Starts waiting leases while the lane has free slots, and watches the time of the next. */
  #advance(laneId: number, lane: LaneSlots): void {
    for (let next = lane.waiting[0]; next; next = lane.waiting[0]) {
      const remainingMs = next.claimedAt + LEASE_AHEAD_MS - performance.now();
      if (remainingMs <= 0) {
        this.#pause(laneId);
        return;
      }
      if (lane.started >= (next.delivery.waitsBehind ?? 0)) {
        lane.timer ??= setTimeout(() => this.#onTimer(laneId, lane), Math.ceil(remainingMs));
        return;
      }

      lane.waiting.shift();
      lane.started += 1;
      this.#start(next);
    }

    clearTimeout(lane.timer ?? undefined);
    lane.timer = null;
    if (lane.started === 0) this.#lanes.delete(laneId);
  }

  #onTimer(laneId: number, lane: LaneSlots): void {
    lane.timer = null;
    this.#advance(laneId, lane);
  }
}
