import { randomInt } from "node:crypto";
import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { isTemporary } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";
import type { ClaimedDelivery, Completion } from "../operations/dispatch/leases.ts";
import { LEASE_GRACE_MS } from "../operations/dispatch/leases.ts";
import type { CycleWork, DispatchResponse } from "../operations/dispatch/record-and-claim.ts";
import { lanesOf } from "../operations/dispatch/record-and-claim.ts";
import { NO_TENANT } from "../operations/queue/lanes.ts";
import type { Store } from "../operations/store.ts";
import type { Sender } from "../outbound/sender.ts";
import { isSuccess } from "../policy/classification.ts";
import { BackgroundLoop, ErrorBackoff, InterruptibleSleep } from "./background-loop.ts";
import { InFlightRequests } from "./in-flight-requests.ts";
import { LaneScheduler } from "./lane-scheduler.ts";
import { PayloadLoader } from "./payload-loader.ts";
import { PendingCompletions } from "./pending-completions.ts";
import { Quarantine, type StuckLane } from "./quarantine.ts";
import { Sweeper } from "./sweeper.ts";
import { type HeldLease, WaitingLeases } from "./waiting-leases.ts";

export interface DispatcherOptions {
  store: Pick<
    Store,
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

/** A request that started later than this after its claim could outlive its lease. */
const MAX_START_DELAY_MS = LEASE_GRACE_MS - 1000;

/** How long a shutdown keeps trying to record results while the database is down or locked. */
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
  readonly #clock: () => number;
  readonly #payloads: PayloadLoader;
  readonly #sweeper: Sweeper;
  readonly #poller: BackgroundLoop;
  readonly #backoff: ErrorBackoff;
  readonly #quarantine: Quarantine;
  readonly #inFlight: InFlightRequests;
  readonly #running: Promise<unknown>;

  readonly #scheduler = new LaneScheduler();
  readonly #completions = new PendingCompletions((laneId) => this.#scheduler.tenantOf(laneId));
  readonly #idle = new InterruptibleSleep();
  readonly #workerId = randomInt(1, 2 ** 48);
  readonly #waiting = new WaitingLeases(
    (lease) => void this.#send(lease),
    (delivery) => this.#complete(delivery, null),
  );

  #lastCompletionAt = 0;
  #queryStartedAt = Infinity;
  #isPollFailing = false;
  /** The period in which every lease was handed back unsent. Null once a request has been made. */
  #unsent: { from: number; to: number } | null = null;
  #isStopping = false;

  constructor({ store, sender, logger, clock, pollIntervalMs }: DispatcherOptions) {
    this.#store = store;
    this.#sender = sender;
    this.#clock = clock ?? (() => performance.now());
    this.#payloads = new PayloadLoader(store, logger);
    this.#sweeper = new Sweeper(store, logger, (laneId) => this.#scheduler.tenantOf(laneId));
    this.#backoff = new ErrorBackoff(logger, "Delivering");
    this.#quarantine = new Quarantine(logger);
    this.#inFlight = new InFlightRequests(sender.maxSockets);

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
    return this.#isUnableToSend()
      ? "No request to a destination can be started. The log names the cause."
      : null;
  }

  stuckLanes(): StuckLane[] {
    const all = [...this.#sweeper.stuckLanes(), ...this.#quarantine.stuckLanes(this.#clock())];
    return [...new Map(all.map((lane) => [lane.laneId, lane])).values()];
  }

  stopClaiming(): void {
    this.#isStopping = true;
    this.#waiting.giveBackAll();
    this.#idle.interrupt();
  }

  /** Resolves when the requests in flight have finished and been recorded. */
  async stop(): Promise<void> {
    this.stopClaiming();
    await Promise.all([this.#running, this.#poller.stop(), this.#sweeper.stop()]);
    await this.#sender.close();
  }

  #isUnableToSend(): boolean {
    if (!this.#unsent) return false;

    const { from, to } = this.#unsent;
    return to - from >= STUCK_AFTER_MS && this.#clock() - to < STUCK_AFTER_MS;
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
      const nextClaimAt = this.#isStopping ? Infinity : this.#scheduler.nextAt();
      const waitMs = Math.min(nextClaimAt, this.#quarantine.nextAt()) - this.#clock();
      if (this.#completions.count === 0 && waitMs > 0) {
        await this.#idle.sleep(waitMs);
        continue;
      }

      // Yield once, so that other responses that have already arrived join this cycle.
      await nextTick();
      await this.#identifyLanes();
      for (const work of this.#takeWork()) await this.#runCycleOrRecover(work);
    }
  }

  #isFinished(): boolean {
    if (!this.#isStopping || this.#inFlight.count > 0) return false;

    const hasTimedOut = performance.now() - this.#lastCompletionAt > SHUTDOWN_TIMEOUT_MS;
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
    const sent = completions.filter(({ result }) => result);
    this.#scheduler.wakeStarved(sent.length, now);

    // Nor does a success with nothing waiting behind it, which halves the claims from quiet lanes.
    const toClaim = sent.flatMap(({ lease: { laneId, isOrdered }, result }) =>
      isSuccess(result) && !isOrdered && this.#scheduler.isDrained(laneId) ? [] : [laneId],
    );
    const laneIds = this.#scheduler.takeDue(now, toClaim);
    return this.#quarantine.toCycles({ completions, laneIds }, now);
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
        this.#completions.putBack(work.completions);
        for (const laneId of laneIds) this.#scheduler.schedule(laneId, this.#clock());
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

  async #runCycle(work: CycleWork): Promise<void> {
    const claimedAt = performance.now();
    const laneIds = this.#isStopping ? [] : work.laneIds;
    const tenants = laneIds.map((laneId) => this.#scheduler.tenantOf(laneId));
    const response = await this.#watch(
      this.#store.recordAndClaim({
        completions: work.completions,
        laneIds,
        inFlight: this.#inFlight.loadFor(laneIds, tenants),
        cycleSize: this.#scheduler.cycleSize(this.#clock()),
        workerId: this.#workerId,
        leasesAhead: this.#waiting.wantedAfter(work.completions),
      }),
    );

    for (const delivery of response.claimed) {
      this.#inFlight.start(delivery);
      if (performance.now() > claimedAt + MAX_START_DELAY_MS || this.#isStopping) {
        this.#noteUnsent(delivery);
        this.#complete(delivery, null);
      } else {
        this.#waiting.add({ delivery, claimedAt, receivedAt: performance.now() });
      }
    }
    this.#scheduleNext(work, response);
  }

  /** Times a query, so that `problem` can tell when the database does not answer. */
  #watch<Value>(query: Promise<Value>): Promise<Value> {
    this.#queryStartedAt = performance.now();
    return query.finally(() => {
      this.#queryStartedAt = Infinity;
    });
  }

  async #send({ delivery, claimedAt, receivedAt }: HeldLease): Promise<void> {
    const waitedMs = delivery.waitsBehind ? Math.floor(performance.now() - receivedAt) : 0;
    delivery.leasedAt += waitedMs;
    const isStoredInParts = delivery.event.payload.length < delivery.event.size;
    const result = await (isStoredInParts
      ? this.#loadAndSend(delivery, claimedAt + MAX_START_DELAY_MS)
      : this.#sender.send(delivery));

    if (result) this.#unsent = null;
    else this.#noteUnsent(delivery);
    this.#complete(delivery, result, waitedMs);
    this.#waiting.finish(delivery.lease.laneId, result);
  }

  /** A payload that is not loaded in time costs its delivery no attempt. */
  async #loadAndSend(delivery: ClaimedDelivery, startBy: number): Promise<Completion["result"]> {
    const payload = await this.#payloads.load(delivery.event, startBy);
    return payload && this.#sender.send({ ...delivery, event: { ...delivery.event, payload } });
  }

  #complete(delivery: ClaimedDelivery, result: Completion["result"], waitedMs = 0): void {
    this.#inFlight.finish(delivery);
    this.#completions.add({ lease: delivery.lease, result, waitedMs }, this.#clock());
    this.#lastCompletionAt = performance.now();
    this.#idle.interrupt();
  }

  /** After a long gap a new period starts, because nothing is known to have failed in the gap. */
  #noteUnsent({ lease }: ClaimedDelivery): void {
    const [last, now] = [this.#unsent, this.#clock()];
    this.#scheduler.postpone(lease.laneId);
    this.#unsent = { from: last && now - last.to < STUCK_AFTER_MS ? last.from : now, to: now };
  }

  #scheduleNext(work: CycleWork, { wakeups, lockedIds, missingIds }: DispatchResponse): void {
    const now = this.#clock();
    for (const wakeup of wakeups) {
      this.#scheduler.onClaim(wakeup, now);
      if (wakeup.needsSweep) this.#sweeper.add(wakeup.laneId);
      if (!wakeup.keepsLeasesAhead) this.#waiting.giveBack(wakeup.laneId);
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
