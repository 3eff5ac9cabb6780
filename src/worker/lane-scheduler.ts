import type { DueLane, LaneWakeup } from "../operations/dispatch/next-due.ts";
import { NO_TENANT } from "../operations/queue/lanes.ts";
import { turnSize } from "../policy/fairness.ts";
import { TenantQueue } from "./tenant-queue.ts";
import { WakeupHeap } from "./wakeup-heap.ts";

const MAX_LANES_PER_CYCLE = 128;
const MAX_LANES_PER_LOOKUP = 5000;

/** A lane with no work is remembered, so that its next event needs no lookup. This many are. */
const MAX_IDLE_LANES = 10_000;

/** How long a lane or a tenant counts as active after its turn. */
const ACTIVE_FOR_MS = 1000;

// An event waits for the cycle that is under way. Long cycles are cheaper for each request, so a
// tenant gets them only while no other tenant is active.
const CYCLE_SIZE_ALONE = 512;
const CYCLE_SIZE_SHARED = 32;

/** Loading a lane costs about as much as a request, so a turn is spent on few lanes. */
const REQUESTS_PER_LANE = 4;

// An unproven lane, one that is new or failing, may open several connections in its cycle, and a
// proven lane's next cycle has to wait for that. So each cycle takes only a few unproven lanes.

/** The limit while a proven lane is active. */
const MAX_UNPROVEN_BESIDE_PROVEN = 4;

/** The limit otherwise. It is still low, since a quiet lane may get an event at any moment. */
const MAX_UNPROVEN_ALONE = 16;

/**
 * Chooses the lanes that a worker claims from in its next dispatch cycle. A lane waits for its time
 * in a heap, and then for its tenant's turn in a queue.
 */
export class LaneScheduler {
  readonly #lanes = new Map<number, { tenant: string; proven: boolean; isDrained?: boolean }>();
  /** Lanes that were scheduled before their tenant was known. They are due once it is. */
  readonly #unidentified = new Set<number>();
  /** The lanes whose last claim found nothing to wait for, longest idle first. */
  readonly #idle = new Set<number>();
  readonly #wakeups = new WakeupHeap();

  readonly #dueProven = new TenantQueue();
  readonly #dueUnproven = new TenantQueue();
  /** Lanes that wait for this worker to have free sockets or memory. */
  readonly #starved = new TenantQueue();
  /** Lanes that wait for a poll, because this machine could not make their last request. */
  readonly #postponed = new TenantQueue();

  #lastTenant: string | undefined;
  #lastSharedAt = -Infinity;
  #lastProvenAt = -Infinity;

  tenantOf(laneId: number): string {
    return this.#lanes.get(laneId)?.tenant ?? NO_TENANT;
  }

  /** Whether the lane's last claim left nothing waiting. New work schedules it in any case. */
  isDrained(laneId: number): boolean {
    return this.#lanes.get(laneId)?.isDrained ?? false;
  }

  /** A delivery whose lease is given back waits again, whatever the lane's last claim found. */
  onGivenBack(laneId: number): void {
    const lane = this.#lanes.get(laneId);
    if (lane) lane.isDrained = false;
  }

  get hasStarved(): boolean {
    return this.#starved.tenantCount > 0;
  }

  /** The next lanes to pass to `identify`. */
  unidentified(): number[] {
    return this.#unidentified.size > 0
      ? [...this.#unidentified].slice(0, MAX_LANES_PER_LOOKUP)
      : [];
  }

  /** A newly seen lane is due immediately: only a claim reports when its deliveries expire. */
  identify(laneId: number, tenant: string, now: number): void {
    this.#unidentified.delete(laneId);
    this.#lanes.set(laneId, { tenant, proven: false });
    this.#wakeups.schedule(laneId, now);
  }

  forget(laneId: number): void {
    this.#lanes.delete(laneId);
    this.#idle.delete(laneId);
    this.#starved.delete(laneId);
  }

  schedule(laneId: number, at: number): void {
    this.#idle.delete(laneId);
    if (this.#lanes.has(laneId)) this.#wakeups.schedule(laneId, at);
    else this.#unidentified.add(laneId);
  }

  /** Schedules lanes that may have new work. A starved lane keeps its place instead. */
  onWork(laneIds: number[], now: number): void {
    for (const laneId of laneIds) {
      if (!this.#starved.has(laneId)) this.schedule(laneId, now);
    }
  }

  onPoll(lanes: DueLane[], now: number): void {
    for (const { laneId, dueInMs } of lanes) {
      if (this.#starved.has(laneId)) continue;

      // Claim immediately from a lane that has no wakeup, to learn when its deliveries expire.
      this.schedule(laneId, this.#wakeups.has(laneId) ? now + dueInMs : now);
    }
    this.wakeStarved(MAX_LANES_PER_CYCLE, now);
    for (const laneId of this.#postponed.take(MAX_LANES_PER_CYCLE)) this.schedule(laneId, now);
  }

  onClaim({ laneId, dueInMs, starved, proven, isDrained }: LaneWakeup, now: number): void {
    const lane = this.#lanes.get(laneId);
    if (lane) Object.assign(lane, { proven, isDrained });
    this.schedule(laneId, now + dueInMs);

    if (starved) this.#starved.add(laneId, this.tenantOf(laneId));
    else this.#starved.delete(laneId);

    if (!starved && !this.#wakeups.has(laneId)) this.#noteIdle(laneId);
  }

  /** A lane that was claimed from outside its turn counts as active like any other. */
  noteServed({ laneId, proven }: LaneWakeup, now: number): void {
    this.#noteActive(this.tenantOf(laneId), now);
    if (proven) this.#lastProvenAt = now;
  }

  wakeStarved(count: number, now: number): void {
    for (const laneId of this.#starved.take(count)) this.schedule(laneId, now);
  }

  /** Keeps a lane out of cycles until the next poll. */
  postpone(laneId: number): void {
    this.#postponed.add(laneId, this.tenantOf(laneId));
  }

  nextAt(): number {
    const hasDue = this.#dueProven.tenantCount > 0 || this.#dueUnproven.tenantCount > 0;
    return hasDue || this.#unidentified.size > 0 ? -Infinity : this.#wakeups.nextAt();
  }

  /** About how many requests the next cycle should start. */
  cycleSize(now: number): number {
    return now - this.#lastSharedAt < ACTIVE_FOR_MS ? CYCLE_SIZE_SHARED : CYCLE_SIZE_ALONE;
  }

  /** The lanes of the next cycle: some that are due, and then some that have results to record. */
  takeDue(now: number, withResults: number[] = []): number[] {
    for (const laneId of this.#wakeups.takeDue(now, Infinity)) this.#enqueue(laneId, now);

    const turn = turnSize(this.cycleSize(now), Math.max(1, this.#dueProven.tenantCount));
    const perTenant = Math.ceil(turn / REQUESTS_PER_LANE);
    const proven = this.#dueProven.take(MAX_LANES_PER_CYCLE, perTenant);
    if (proven.length > 0) this.#lastProvenAt = now;

    const isProvenActive = now - this.#lastProvenAt < ACTIVE_FOR_MS;
    const limit = isProvenActive ? MAX_UNPROVEN_BESIDE_PROVEN : MAX_UNPROVEN_ALONE;
    // Take as many unproven lanes as proven ones, so that new lanes progress on a busy worker.
    const unproven = this.#dueUnproven.take(
      Math.max(limit, proven.length),
      Math.max(limit, perTenant),
    );

    const laneIds = new Set([...proven, ...unproven]);
    this.#addLanesWithResults(laneIds, withResults, perTenant, now);
    for (const laneId of laneIds) {
      this.#noteActive(this.tenantOf(laneId), now);
      this.#dueProven.delete(laneId);
      this.#dueUnproven.delete(laneId);
    }
    return [...laneIds];
  }

  /** The cycle loads these lanes anyway, so a few of each tenant's go ahead of their turn. */
  #addLanesWithResults(
    laneIds: Set<number>,
    withResults: number[],
    perTenant: number,
    now: number,
  ): void {
    const counts = new Map<string, number>();
    for (const laneId of new Set(withResults)) {
      if (laneIds.has(laneId)) continue;

      const tenant = this.tenantOf(laneId);
      const count = counts.get(tenant) ?? 0;
      counts.set(tenant, count + 1);
      if (count < perTenant) laneIds.add(laneId);
      else this.schedule(laneId, now);
    }
  }

  #enqueue(laneId: number, now: number): void {
    const lane = this.#lanes.get(laneId);
    if (!lane || this.#postponed.has(laneId)) return;

    this.#noteActive(lane.tenant, now);
    (lane.proven ? this.#dueProven : this.#dueUnproven).add(laneId, lane.tenant);
  }

  #noteIdle(laneId: number): void {
    this.#idle.add(laneId);
    if (this.#idle.size <= MAX_IDLE_LANES) return;

    const [longestIdle = laneId] = this.#idle;
    this.forget(longestIdle);
  }

  #noteActive(tenant: string, now: number): void {
    if (tenant !== (this.#lastTenant ?? tenant)) this.#lastSharedAt = now;
    this.#lastTenant = tenant;
  }
}
