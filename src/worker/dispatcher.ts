import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { isTemporary } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";
import type { ClaimedDelivery, Completion } from "../operations/dispatch/leases.ts";
import { LEASE_GRACE_MS } from "../operations/dispatch/leases.ts";
import type { DueLane, LaneWakeup } from "../operations/dispatch/next-due.ts";
import type { Store } from "../operations/store.ts";
import type { Sender } from "../outbound/sender.ts";
import { BackgroundLoop, ErrorBackoff, InterruptibleSleep } from "./background-loop.ts";
import { InFlightRequests } from "./in-flight-requests.ts";
import { LaneScheduler, MAX_LANES_PER_CYCLE } from "./lane-scheduler.ts";
import type { CycleWork } from "./quarantine.ts";
import { Quarantine } from "./quarantine.ts";
import { Sweeper } from "./sweeper.ts";

export interface DispatcherOptions {
  store: Pick<Store, "recordAndClaim" | "sweepLane" | "pollDueLanes" | "onWork">;
  sender: Sender;
  logger: Logger;
  /** Any clock in milliseconds. It need not match the database's, which reports relative times. */
  clock?: () => number;
  pollIntervalMs?: number;
}

const POLL_INTERVAL_MS = 500;

/** A poll's cost grows with the number of lanes that have work, so its interval grows too. */
const POLL_INTERVAL_MS_PER_LANE = 0.25;

const LOCKED_LANE_RETRY_MS = 20;

/** A request that started later than this after its claim could outlive its lease. */
const MAX_START_DELAY_MS = LEASE_GRACE_MS - 1000;

/** How long a shutdown keeps trying to record results while the database is down. */
const SHUTDOWN_TIMEOUT_MS = 5000;

const STUCK_AFTER_MS = 30_000;

/**
 * A worker's main loop. Each cycle records the results that have arrived and claims from the lanes
 * that are due, in one transaction, and then starts the claimed requests. Cycles never overlap, so
 * each one batches whatever arrived during the previous one.
 */
export class Dispatcher {
  readonly #store: DispatcherOptions["store"];
  readonly #sender: Sender;
  readonly #logger: Logger;
  readonly #clock: () => number;
  readonly #sweeper: Sweeper;
  readonly #poller: BackgroundLoop;
  readonly #backoff: ErrorBackoff;
  readonly #running: Promise<unknown>;

  readonly #scheduler = new LaneScheduler();
  readonly #quarantine = new Quarantine(this.#scheduler);
  readonly #idle = new InterruptibleSleep();
  readonly #inFlight = new InFlightRequests();
  /** Lanes that wait for this worker to have free sockets or memory, longest waiting first. */
  readonly #starved = new Set<number>();

  #completions: Completion[] = [];
  #lastCompletionAt = 0;
  #cycleStartedAt = Infinity;
  #isStopping = false;

  constructor({ store, sender, logger, clock, pollIntervalMs }: DispatcherOptions) {
    this.#store = store;
    this.#sender = sender;
    this.#logger = logger;
    this.#clock = clock ?? (() => performance.now());
    this.#sweeper = new Sweeper(store, logger);
    this.#backoff = new ErrorBackoff(logger, "Delivering");

    // Notifications only reduce latency. Polling alone finds every delivery.
    store.onWork((laneIds) => this.#schedule(laneIds, 0));
    this.#poller = new BackgroundLoop("Polling for work", logger, async () => {
      const lanes = await store.pollDueLanes();
      this.#schedulePolled(lanes);
      return Math.max(pollIntervalMs ?? POLL_INTERVAL_MS, lanes.length * POLL_INTERVAL_MS_PER_LANE);
    });
    this.#running = this.#run();
  }

  /** False while the database fails the dispatch transaction, or does not answer it. */
  get isDispatching(): boolean {
    return !this.#backoff.isFailing && performance.now() - this.#cycleStartedAt < STUCK_AFTER_MS;
  }

  stopClaiming(): void {
    this.#isStopping = true;
    this.#idle.interrupt();
  }

  /** Resolves when the requests in flight have finished and been recorded. */
  async stop(): Promise<void> {
    this.stopClaiming();
    await Promise.all([this.#running, this.#poller.stop(), this.#sweeper.stop()]);
    await this.#sender.close();
  }

  async #run(): Promise<void> {
    while (!this.#isFinished()) {
      const waitMs = this.#isStopping ? Infinity : this.#scheduler.nextAt() - this.#clock();
      if (this.#completions.length === 0 && waitMs > 0) {
        await this.#idle.sleep(waitMs);
        continue;
      }

      // Yield once, so that other responses that have already arrived join this cycle.
      await nextTick();
      const work = this.#takeWork();
      if (work.laneIds.length > 0) await this.#runCycleOrRecover(work);
    }
  }

  #isFinished(): boolean {
    if (!this.#isStopping || this.#inFlight.count > 0) return false;

    const hasTimedOut = performance.now() - this.#lastCompletionAt > SHUTDOWN_TIMEOUT_MS;
    return this.#completions.length === 0 || (this.#backoff.isFailing && hasTimedOut);
  }

  #takeWork(): CycleWork {
    const completions = this.#completions;
    this.#completions = [];
    this.#scheduleStarved(completions.length);

    const due = this.#scheduler.takeDue(this.#clock());
    const laneIds = [...due, ...completions.map(({ lease }) => lease.laneId)];
    return this.#quarantine.filter({ completions, laneIds }, this.#clock());
  }

  /** A database outage is retried. Any other error is narrowed down to the lane that causes it. */
  async #runCycleOrRecover({ completions, laneIds }: CycleWork): Promise<void> {
    try {
      await this.#runCycle(completions, this.#isStopping ? [] : laneIds);
      this.#backoff.succeeded();
    } catch (error) {
      if (isTemporary(error)) {
        this.#completions.unshift(...completions);
        this.#schedule(laneIds, 0);
        await sleep(this.#backoff.failed(error));
      } else if (laneIds.length > 1) {
        for (const laneId of laneIds) {
          const own = completions.filter(({ lease }) => lease.laneId === laneId);
          await this.#runCycleOrRecover({ completions: own, laneIds: [laneId] });
        }
      } else {
        this.#logger.error(
          { err: error, laneIds },
          "Dispatching for a lane failed, and will be retried",
        );
        for (const laneId of laneIds) this.#quarantine.add(laneId, completions, this.#clock());
      }
    }
  }

  async #runCycle(completions: Completion[], laneIds: number[]): Promise<void> {
    const startedAt = performance.now();
    this.#cycleStartedAt = startedAt;
    const { claimed, wakeups } = await this.#store
      .recordAndClaim({ completions, laneIds, inFlight: this.#inFlight.loadFor(laneIds) })
      .finally(() => {
        this.#cycleStartedAt = Infinity;
      });

    for (const delivery of claimed) {
      const isLate = performance.now() - startedAt > MAX_START_DELAY_MS;
      if (isLate || this.#isStopping) this.#complete({ lease: delivery.lease, result: null });
      else void this.#send(delivery);
    }
    this.#scheduleWakeups(laneIds, wakeups);
  }

  async #send(delivery: ClaimedDelivery): Promise<void> {
    this.#inFlight.start(delivery);
    const result = await this.#sender.send(delivery);
    this.#inFlight.finish(delivery);
    this.#complete({ lease: delivery.lease, result });
  }

  #complete(completion: Completion): void {
    this.#completions.push(completion);
    this.#lastCompletionAt = performance.now();
    this.#idle.interrupt();
  }

  #scheduleWakeups(requestedIds: number[], wakeups: LaneWakeup[]): void {
    const lockedElsewhere = new Set(requestedIds);

    for (const { laneId, dueInMs, needsSweep, starved, proven } of wakeups) {
      lockedElsewhere.delete(laneId);
      this.#scheduler.setProven(laneId, proven);
      this.#schedule([laneId], dueInMs);
      if (needsSweep) this.#sweeper.add(laneId);
      if (starved) this.#starved.add(laneId);
      else this.#starved.delete(laneId);
    }
    this.#schedule([...lockedElsewhere], LOCKED_LANE_RETRY_MS);
  }

  #schedulePolled(lanes: DueLane[]): void {
    for (const { laneId, dueInMs } of lanes) {
      if (this.#starved.has(laneId)) continue;

      // Claim from a newly seen lane immediately: only a claim reports when its deliveries expire.
      this.#schedule([laneId], this.#scheduler.has(laneId) ? dueInMs : 0);
    }
    this.#scheduleStarved(MAX_LANES_PER_CYCLE);
  }

  #scheduleStarved(count: number): void {
    const laneIds: number[] = [];
    for (const laneId of this.#starved) {
      if (laneIds.length === count) break;
      this.#starved.delete(laneId);
      laneIds.push(laneId);
    }
    this.#schedule(laneIds, 0);
  }

  #schedule(laneIds: number[], inMs: number): void {
    for (const laneId of laneIds) this.#scheduler.schedule(laneId, this.#clock() + inMs);
    this.#idle.interrupt();
  }
}
