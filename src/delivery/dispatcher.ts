import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { isTemporary } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";
import { LEASE_GRACE_MS, type Lease, type Result } from "../store/queue/lease.ts";
import type { Outlook } from "../store/queue/outlook.ts";
import type { Sighting } from "../store/queue/survey.ts";
import type { Store } from "../store/store.ts";
import { Alarm } from "./alarm.ts";
import { Chore } from "./chore.ts";
import { Flights } from "./flights.ts";
import { Quarantine } from "./quarantine.ts";
import { MOST_LANES_PER_TURN, Rota } from "./rota.ts";
import type { Sender } from "./sender.ts";
import { Sweeper } from "./sweeper.ts";
import { Trouble } from "./trouble.ts";

export interface DispatcherOptions {
  store: Pick<Store, "takeTurn" | "sweepLane" | "surveyLanes" | "onWork">;
  sender: Sender;
  logger: Logger;
  /** Any clock in milliseconds will do: the store speaks only of time from now. */
  clock?: () => number;
  surveyIntervalMs?: number;
}

const SURVEY_INTERVAL_MS = 500;
/** A survey's cost grows with the lanes that have work, so many of them stretch the interval. */
const SURVEY_INTERVAL_MS_PER_LANE = 0.25;

const LOCKED_LANE_RETRY_MS = 20;

/** A request that started later than this after its claim could outlive its lease. */
const LATEST_START_MS = LEASE_GRACE_MS - 1000;

/** How long a shutdown keeps trying to record results while the store is down. */
const SHUTDOWN_PATIENCE_MS = 5000;
const STUCK_AFTER_MS = 30_000;

/**
 * A worker's loop: settle the results that have come in, claim from the lanes that are due, send.
 * One turn runs at a time, so each takes whatever gathered during the one before.
 */
export class Dispatcher {
  readonly #store: DispatcherOptions["store"];
  readonly #sender: Sender;
  readonly #logger: Logger;
  readonly #clock: () => number;
  readonly #sweeper: Sweeper;
  readonly #surveyor: Chore;
  readonly #trouble: Trouble;
  readonly #running: Promise<unknown>;

  readonly #rota = new Rota();
  readonly #quarantine = new Quarantine(this.#rota);
  readonly #alarm = new Alarm();
  readonly #flights = new Flights();
  readonly #stopping = new AbortController();
  /** Lanes that wait for this worker to have room, in the order that they came. */
  readonly #starved = new Set<number>();
  #results: Result[] = [];
  #lastLandingAt = 0;
  #turnStartedAt = Infinity;

  constructor({ store, sender, logger, clock, surveyIntervalMs }: DispatcherOptions) {
    this.#store = store;
    this.#sender = sender;
    this.#logger = logger;
    this.#clock = clock ?? (() => performance.now());
    this.#sweeper = new Sweeper(store, logger);
    this.#trouble = new Trouble(logger, "Delivering");

    store.onWork((laneIds) => this.#lookAt(laneIds, 0));
    // Polling alone keeps deliveries going. Wake-ups only hurry them.
    this.#surveyor = new Chore("Polling for work", logger, async () => {
      const sightings = await store.surveyLanes();
      this.#noteSightings(sightings);
      const stretchedMs = sightings.length * SURVEY_INTERVAL_MS_PER_LANE;
      return Math.max(surveyIntervalMs ?? SURVEY_INTERVAL_MS, stretchedMs);
    });
    this.#running = this.#run();
  }

  get isTurning(): boolean {
    return !this.#trouble.isOngoing && performance.now() - this.#turnStartedAt < STUCK_AFTER_MS;
  }

  stopClaiming(): void {
    this.#stopping.abort();
    this.#alarm.ring();
  }

  /** Resolves when the requests in flight are on record. */
  async stop(): Promise<void> {
    this.stopClaiming();
    await Promise.all([this.#running, this.#surveyor.stop(), this.#sweeper.stop()]);
    await this.#sender.close();
  }

  async #run(): Promise<void> {
    while (!this.#isFinished()) {
      const waitMs = this.#stopping.signal.aborted ? Infinity : this.#rota.nextAt() - this.#clock();
      if (this.#results.length === 0 && waitMs > 0) {
        await this.#alarm.sleep(waitMs);
        continue;
      }

      // Lets the other answers that have already arrived join this turn.
      await nextTick();
      const results = this.#results;
      this.#results = [];
      this.#feedStarved(results.length);

      const due = this.#rota.takeDue(this.#clock());
      const work = this.#quarantine.screen(results, due, this.#clock());
      if (work.laneIds.length > 0) await this.#turnOrRecover(work.results, work.laneIds);
    }
  }

  #isFinished(): boolean {
    if (!this.#stopping.signal.aborted || this.#flights.count > 0) return false;
    const isHopeless = performance.now() - this.#lastLandingAt > SHUTDOWN_PATIENCE_MS;
    return this.#results.length === 0 || (this.#trouble.isOngoing && isHopeless);
  }

  async #turnOrRecover(results: Result[], laneIds: number[]): Promise<void> {
    try {
      await this.#turn(results, this.#stopping.signal.aborted ? [] : laneIds);
      this.#trouble.succeeded();
    } catch (error) {
      if (isTemporary(error)) {
        this.#results.unshift(...results);
        this.#lookAt(laneIds, 0);
        await sleep(this.#trouble.failed(error));
      } else if (laneIds.length > 1) {
        for (const laneId of laneIds) {
          const own = results.filter(({ ticket }) => ticket.laneId === laneId);
          await this.#turnOrRecover(own, [laneId]);
        }
      } else {
        this.#logger.error({ err: error, laneIds }, "A lane's turn failed, and will be retried");
        for (const laneId of laneIds) this.#quarantine.add(laneId, results, this.#clock());
      }
    }
  }

  async #turn(results: Result[], laneIds: number[]): Promise<void> {
    const startedAt = performance.now();
    this.#turnStartedAt = startedAt;
    const { leases, outlooks } = await this.#store
      .takeTurn({ results, laneIds, occupancy: this.#flights.occupancy(laneIds) })
      .finally(() => {
        this.#turnStartedAt = Infinity;
      });

    for (const lease of leases) {
      const isLate = performance.now() - startedAt > LATEST_START_MS;
      if (isLate || this.#stopping.signal.aborted)
        this.#land({ ticket: lease.ticket, exchange: null });
      else this.#launch(lease);
    }
    this.#noteOutlooks(laneIds, outlooks);
  }

  #launch(lease: Lease): void {
    const { ticket } = lease;
    const vacate = this.#flights.add(lease);
    void this.#sender.send(lease).then((exchange) => {
      vacate();
      this.#land({ ticket, exchange });
    });
  }

  #land(result: Result): void {
    this.#results.push(result);
    this.#lastLandingAt = performance.now();
    this.#alarm.ring();
  }

  #noteOutlooks(asked: number[], outlooks: Outlook[]): void {
    const locked = new Set(asked);
    for (const { laneId, lookInMs, needsSweep, starved, proven } of outlooks) {
      this.#rota.classify(laneId, proven);
      locked.delete(laneId);
      if (lookInMs !== null) this.#lookAt([laneId], lookInMs);
      if (needsSweep) this.#sweeper.add(laneId);
      if (starved) this.#starved.add(laneId);
      else this.#starved.delete(laneId);
    }
    this.#lookAt([...locked], LOCKED_LANE_RETRY_MS);
  }

  #noteSightings(sightings: Sighting[]): void {
    for (const { laneId, dueInMs } of sightings) {
      // Only a look tells when a lane's deliveries expire, so a stranger gets one at once.
      if (!this.#starved.has(laneId)) this.#lookAt([laneId], this.#rota.has(laneId) ? dueInMs : 0);
    }
    this.#feedStarved(MOST_LANES_PER_TURN);
  }

  #feedStarved(count: number): void {
    const laneIds: number[] = [];
    for (const laneId of this.#starved) {
      if (laneIds.length === count) break;
      this.#starved.delete(laneId);
      laneIds.push(laneId);
    }
    this.#lookAt(laneIds, 0);
  }

  #lookAt(laneIds: number[], inMs: number): void {
    for (const laneId of laneIds) this.#rota.suggest(laneId, this.#clock() + inMs);
    this.#alarm.ring();
  }
}
