import { randomInt } from "node:crypto";
import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { isTemporary } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";
import { mayShareCycle } from "../operations/dispatch/accept-and-dispatch.ts";
import type { ClaimLimits } from "../operations/dispatch/claim.ts";
import type { InFlightLoad } from "../operations/dispatch/in-flight-load.ts";
import type { Completion } from "../operations/dispatch/leases.ts";
import type { CycleWork, DispatchResponse } from "../operations/dispatch/record-and-claim.ts";
import { lanesOf } from "../operations/dispatch/record-and-claim.ts";
import type { Acceptance, Submission } from "../operations/ingest/accept-events.ts";
import { NO_TENANT } from "../operations/queue/lanes.ts";
import type { Store } from "../operations/store.ts";
import type { Sender } from "../outbound/sender.ts";
import { isSuccess } from "../policy/classification.ts";
import { BackgroundLoop, ErrorBackoff, InterruptibleSleep } from "./background-loop.ts";
import { LaneScheduler } from "./lane-scheduler.ts";
import { PayloadLoader } from "./payload-loader.ts";
import { PendingCompletions } from "./pending-completions.ts";
import { Quarantine, type StuckLane } from "./quarantine.ts";
import { RequestRunner } from "./request-runner.ts";
import { Sweeper } from "./sweeper.ts";
import { UnsentPeriod } from "./unsent-period.ts";

export interface DispatcherOptions {
  store: Pick<
    Store,
    | "acceptEvents"
    | "acceptAndDispatch"
    | "recordAndClaim"
    | "sweepLane"
    | "pollDueLanes"
    | "findLaneTenants"
    | "readPayloadPart"
    | "onWork"
  >;
  sender: Sender;
  logger: Logger;
  /** Any clock in milliseconds. It need not match the database's, which reports relative times. */
  clock?: () => number;
  pollIntervalMs?: number;
}

const POLL_INTERVAL_MS = 500;

/** A poll's cost grows with the number of lanes that have work, so its interval grows too. */
const POLL_INTERVAL_MS_PER_LANE = 0.25;

/** How long a shutdown keeps trying to record results while the database is down or locked. */
const SHUTDOWN_TIMEOUT_MS = 5000;

const STUCK_AFTER_MS = 30_000;

/** How long a result that holds nothing up may wait to be recorded by a cycle that runs anyway. */
const QUIET_RESULT_WAIT_MS = 25;

/** With more leases than this, a worker is too busy to share a cycle with accepting. */
const MAX_LEASES_TO_SHARE = 64;

/**
 * A worker's main loop. Each cycle records the results that have arrived and claims from the lanes
 * that are due, in one transaction, and then starts the claimed requests. Cycles never overlap, so
 * each one batches whatever arrived during the previous one.
 */
export class Dispatcher {
  readonly #store: DispatcherOptions["store"];
  readonly #sender: Sender;
  readonly #clock: () => number;
  readonly #sweeper: Sweeper;
  readonly #poller: BackgroundLoop;
  readonly #backoff: ErrorBackoff;
  readonly #quarantine: Quarantine;
  readonly #requests: RequestRunner;
  readonly #running: Promise<unknown>;

  readonly #scheduler = new LaneScheduler();
  readonly #completions = new PendingCompletions((laneId) => this.#scheduler.tenantOf(laneId));
  readonly #idle = new InterruptibleSleep();
  readonly #unsent = new UnsentPeriod(STUCK_AFTER_MS);
  readonly #workerId = randomInt(1, 2 ** 48);

  /** Counted from the stop, or from a result that arrives after it. */
  #shutdownDeadline = Infinity;
  #queryStartedAt = Infinity;
  #isPollFailing = false;
  #isCycleRunning = false;
  /** The cycle that `acceptEvents` is running. It never rejects. */
  #sharedCycle: Promise<unknown> | null = null;
  #isStopping = false;

  constructor({ store, sender, logger, clock, pollIntervalMs }: DispatcherOptions) {
    this.#store = store;
    this.#sender = sender;
    this.#clock = clock ?? (() => performance.now());
    this.#sweeper = new Sweeper(store, logger, (laneId) => this.#scheduler.tenantOf(laneId));
    this.#backoff = new ErrorBackoff(logger, "Delivering");
    this.#quarantine = new Quarantine(logger);
    this.#requests = new RequestRunner(sender, new PayloadLoader(store, logger), (...ended) =>
      this.#complete(...ended),
    );

    // Notifications only reduce latency. Polling alone finds every delivery.
    store.onWork((laneIds) => {
      this.#scheduler.onWork(laneIds, this.#clock());
      this.#idle.interrupt();
    });
    this.#poller = new BackgroundLoop("Polling for work", logger, () => this.#poll(pollIntervalMs));
    this.#running = this.#run();
  }

  /** A sentence for the operator while this worker cannot deliver at all, or null. */
  get problem(): string | null {
    const isStuck = performance.now() - this.#queryStartedAt >= STUCK_AFTER_MS;
    if (this.#backoff.isFailing || this.#isPollFailing || isStuck) {
      return "Deliveries cannot be claimed or recorded. The log names the cause.";
    }
    return this.#unsent.isTooLong(this.#clock())
      ? "No request to a destination can be started. The log names the cause."
      : null;
  }

  stuckLanes(): StuckLane[] {
    const all = [...this.#sweeper.stuckLanes(), ...this.#quarantine.stuckLanes(this.#clock())];
    return [...new Map(all.map((lane) => [lane.laneId, lane])).values()];
  }

  /** Stores events. While the worker is idle, that transaction is also its next cycle. */
  acceptEvents(submissions: Submission[]): Promise<Acceptance[]> {
    if (!this.#isIdle() || !mayShareCycle(submissions))
      return this.#store.acceptEvents(submissions);

    const cycle = this.#runSharedCycle(submissions);
    this.#sharedCycle = Promise.allSettled([cycle]).then(() => {
      this.#sharedCycle = null;
      this.#idle.interrupt();
    });
    return cycle;
  }

  stopClaiming(): void {
    if (!this.#isStopping) this.#shutdownDeadline = performance.now() + SHUTDOWN_TIMEOUT_MS;
    this.#isStopping = true;
    this.#quarantine.stopBackingOff();
    this.#requests.stopStarting();
    this.#idle.interrupt();
  }

  /** Resolves when the requests in flight have finished and been recorded. */
  async stop(): Promise<void> {
    this.stopClaiming();
    await Promise.all([this.#running, this.#poller.stop(), this.#sweeper.stop()]);
    await this.#sender.close();
  }

  async #poll(intervalMs = POLL_INTERVAL_MS): Promise<number> {
    const lanes = await this.#store.pollDueLanes().catch((error) => {
      this.#isPollFailing = true;
      throw error;
    });
    this.#isPollFailing = false;

    this.#scheduler.onPoll(lanes, this.#clock());
    this.#idle.interrupt();
    return Math.max(intervalMs, lanes.length * POLL_INTERVAL_MS_PER_LANE);
  }

  async #run(): Promise<void> {
    while (!this.#isFinished()) {
      const waitMs = this.#nextCycleAt() - this.#clock();
      if (this.#sharedCycle) await this.#sharedCycle;
      else if (waitMs > 0) await this.#idle.sleep(waitMs);
      else await this.#runDueCycles();
    }
  }

  async #runDueCycles(): Promise<void> {
    this.#isCycleRunning = true;
    // Yield once, so that other responses that have already arrived join this cycle.
    await nextTick();
    await this.#identifyLanes();
    for (const work of this.#takeWork()) await this.#runCycleOrRecover(work);
    this.#isCycleRunning = false;
  }

  #nextCycleAt(): number {
    const nextClaimAt = this.#isStopping ? Infinity : this.#scheduler.nextAt();
    return Math.min(nextClaimAt, this.#quarantine.nextAt(), this.#completions.dueAt);
  }

  /** Whether no cycle is running or due, and nothing is failing. */
  #isIdle(): boolean {
    if (this.#isCycleRunning || this.#sharedCycle || this.#isStopping) return false;
    if (this.#backoff.isFailing || this.#unsent.hasBegun || !this.#quarantine.isEmpty) return false;

    const leases = this.#requests.inFlight.count + this.#completions.count;
    return leases <= MAX_LEASES_TO_SHARE && this.#nextCycleAt() > this.#clock();
  }

  #isFinished(): boolean {
    if (!this.#isStopping || this.#requests.inFlight.count > 0 || this.#sharedCycle) return false;

    const hasTimedOut = performance.now() > this.#shutdownDeadline;
    if (this.#completions.count > 0) return this.#backoff.isFailing && hasTimedOut;
    return !this.#quarantine.hasLockedResults || hasTimedOut;
  }

  /** Notifications and polls name only lanes, so each lane's tenant is looked up once. */
  async #identifyLanes(): Promise<void> {
    const laneIds = this.#scheduler.unidentified();
    if (laneIds.length === 0 || this.#isStopping) return;

    try {
      const tenants = await this.#watch(this.#store.findLaneTenants(laneIds));
      for (const laneId of laneIds) {
        this.#scheduler.identify(laneId, tenants.get(laneId) ?? NO_TENANT, this.#clock());
      }
    } catch (error) {
      await sleep(this.#backoff.failed(error));
    }
  }

  #takeWork(): CycleWork[] {
    const now = this.#clock();
    const completions = this.#completions.take(this.#scheduler.cycleSize(now), now);

    // A lease that is given back prompts no claim: the same delivery would be given back again.
    // The lane's next result does.
    for (const { lease, result } of completions) {
      if (!result) this.#scheduler.onGivenBack(lease.laneId);
    }
    const sent = completions.filter(({ result }) => result);
    this.#scheduler.wakeStarved(sent.length, now);

    const toClaim = sent.flatMap((one) => (this.#isQuiet(one) ? [] : [one.lease.laneId]));
    const laneIds = this.#scheduler.takeDue(now, toClaim);
    return this.#quarantine.toCycles({ completions, laneIds }, now);
  }

  /** A success with nothing waiting behind it. Its lane needs no claim. */
  #isQuiet({ lease, result }: Completion): boolean {
    return isSuccess(result) && !lease.isOrdered && this.#scheduler.isDrained(lease.laneId);
  }

  /** A database outage is retried. Any other error is narrowed down to the lane that causes it. */
  async #runCycleOrRecover(work: CycleWork): Promise<void> {
    const laneIds = lanesOf(work);
    if (laneIds.length === 0) return;

    try {
      await this.#runCycle(work);
      this.#backoff.succeeded();
    } catch (error) {
      if (isTemporary(error)) {
        this.#putBack(work);
        await sleep(this.#backoff.failed(error));
      } else if (laneIds.length > 1) {
        const rest = laneIds.splice(laneIds.length / 2);
        for (const half of [laneIds, rest]) await this.#runCycleOrRecover(partOf(work, half));
      } else {
        for (const laneId of laneIds) this.#quarantineFailed(laneId, work.completions, error);
      }
    }
  }

  /**
   * A result that can never be recorded must not stop its lane for ever. Once its lease has expired,
   * a sweep records the attempt as interrupted, and the result is then ignored.
   */
  #quarantineFailed(laneId: number, completions: Completion[], error: unknown): void {
    this.#quarantine.addFailed(laneId, completions, error, this.#clock());
    if (completions.length > 0) this.#sweeper.add(laneId);
  }

  #putBack(work: CycleWork): void {
    this.#completions.putBack(work.completions);
    for (const laneId of lanesOf(work)) this.#scheduler.schedule(laneId, this.#clock());
  }

  async #runCycle({ completions, laneIds: dueIds }: CycleWork): Promise<void> {
    const claimedAt = performance.now();
    const laneIds = this.#isStopping ? [] : dueIds;
    const tenants = laneIds.map((laneId) => this.#scheduler.tenantOf(laneId));
    const request = this.#toRequest(
      { completions, laneIds },
      this.#requests.inFlight.loadFor(laneIds, tenants),
    );

    const response = await this.#watch(this.#store.recordAndClaim(request));
    this.#requests.start(response.claimed, claimedAt);
    this.#scheduleNext({ completions, laneIds: dueIds }, response);
  }

  async #runSharedCycle(submissions: Submission[]): Promise<Acceptance[]> {
    const claimedAt = performance.now();
    const [work = { completions: [], laneIds: [] }] = this.#takeWork();
    const request = this.#toRequest(work, this.#requests.inFlight.wholeLoad());

    const cycle = this.#store.acceptAndDispatch(submissions, request);
    const response = await this.#watch(cycle).catch((error) => {
      this.#putBack(work);
      if (isTemporary(error)) throw error;
    });
    // The fault may be a lane's, which must not keep an event from being stored.
    if (!response) return this.#store.acceptEvents(submissions);

    this.#requests.start(response.claimed, claimedAt);
    this.#scheduleNext(work, response);
    for (const wakeup of response.wakeups) this.#scheduler.noteServed(wakeup, this.#clock());
    return response.acceptances;
  }

  #toRequest(work: CycleWork, inFlight: InFlightLoad): CycleWork & ClaimLimits {
    return {
      ...work,
      inFlight,
      cycleSize: this.#scheduler.cycleSize(this.#clock()),
      workerId: this.#workerId,
      leasesAhead: this.#requests.waiting.wantedAfter(work.completions),
    };
  }

  /** Times a query, so that `problem` can tell when the database does not answer. */
  #watch<Value>(query: Promise<Value>): Promise<Value> {
    this.#queryStartedAt = performance.now();
    return query.finally(() => {
      this.#queryStartedAt = Infinity;
    });
  }

  #complete(completion: Completion, isShortage: boolean): void {
    const now = this.#clock();
    if (completion.result) this.#unsent.end();
    if (isShortage) {
      this.#unsent.extend(now);
      this.#scheduler.postpone(completion.lease.laneId);
    }

    const mayWait = this.#isQuiet(completion) && !this.#scheduler.hasStarved && !this.#isStopping;
    this.#completions.add(completion, now, mayWait ? QUIET_RESULT_WAIT_MS : 0);
    if (this.#isStopping) this.#shutdownDeadline = performance.now() + SHUTDOWN_TIMEOUT_MS;
    this.#idle.interrupt();
  }

  #scheduleNext(work: CycleWork, { wakeups, lockedIds, missingIds }: DispatchResponse): void {
    const now = this.#clock();
    for (const wakeup of wakeups) {
      this.#scheduler.onClaim(wakeup, now);
      if (wakeup.needsSweep) this.#sweeper.add(wakeup.laneId);
      if (!wakeup.keepsLeasesAhead) this.#requests.waiting.giveBack(wakeup.laneId);
    }
    for (const laneId of missingIds) this.#scheduler.forget(laneId);

    for (const laneId of lanesOf(work)) {
      if (!lockedIds.includes(laneId)) this.#quarantine.release(laneId);
      else this.#quarantine.addLocked(laneId, partOf(work, [laneId]).completions, now);
    }
  }
}

function partOf({ completions, laneIds }: CycleWork, keptIds: number[]): CycleWork {
  const kept = new Set(keptIds);
  return {
    completions: completions.filter(({ lease }) => kept.has(lease.laneId)),
    laneIds: laneIds.filter((laneId) => kept.has(laneId)),
  };
}
