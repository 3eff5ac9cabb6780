import type { HttpResult } from "../policy/classification.ts";
import type { Lane } from "../policy/lane.ts";
import { Peak } from "./peak.ts";
import { horizonAt, OUTAGE_STARTS_AT, outageEndsAt, type Scenario, stepMsOf } from "./scenario.ts";
import { type Step, Timeline } from "./timeline.ts";
import type { Delivery, Watcher } from "./world.ts";

/** "After" is from the receiver's return until the backlog has cleared. */
export interface Figures {
  requestsWhileDown: number;
  requestsAfter: number;
  /** Those not answered 2xx. */
  failedAfter: number;
  peakPerSecondAfter: number;
  firstSuccessAfterMs: number | null;
  backlogAtFirstSuccess: number | null;
  /** Null if it had not by the horizon. */
  clearedAfterMs: number | null;
  deadLetters: number;
  breakerOpenings: number;
  timeline: Step[];
}

const CAUGHT_UP_MS = 250;

/** Measures a run in which each event stands for `weight` of the scenario's. */
export class Meter implements Watcher {
  readonly #weight: number;
  readonly #returnsAt: number;
  readonly #horizonAt: number;
  readonly #peak: Peak;
  readonly #timeline: Timeline;
  readonly #counts = { down: 0, after: 0, failed: 0, dead: 0, openings: 0 };
  #waiting = 0;
  #waitingFromOutage = 0;
  #isBreakerClosed = true;
  #firstSuccess: { afterMs: number; backlog: number } | null = null;
  #clearedAt: number | null = null;

  constructor(scenario: Scenario, weight = 1) {
    this.#weight = weight;
    this.#returnsAt = outageEndsAt(scenario);
    this.#horizonAt = horizonAt(scenario);
    // A sample's requests in `weight` seconds are as many as the real ones in a second.
    this.#peak = new Peak(1000 * weight);
    this.#timeline = new Timeline(stepMsOf(scenario));
  }

  accepted(createdAt: number): void {
    this.#changeBacklog(createdAt, createdAt, 1);
  }

  requested(now: number, outcome: HttpResult): void {
    this.#timeline.addRequest(now);
    if (now >= this.#returnsAt) {
      this.#peak.add(now);
      this.#counts.after += 1;
      if (outcome.kind === "error" || outcome.statusCode >= 300) this.#counts.failed += 1;
    } else if (now >= OUTAGE_STARTS_AT) {
      this.#counts.down += 1;
    }
  }

  finished(now: number, delivery: Delivery, ending: "succeeded" | "dead"): void {
    this.#changeBacklog(now, delivery.startedAt, -1);
    if (ending === "dead") {
      this.#counts.dead += 1;
    } else if (now >= this.#returnsAt) {
      const backlog = this.#waiting * this.#weight;
      this.#firstSuccess ??= { afterMs: now - this.#returnsAt, backlog };
    }
  }

  laneChanged(_now: number, { breaker }: Lane): void {
    if (this.#isBreakerClosed && breaker.state === "open") this.#counts.openings += 1;
    this.#isBreakerClosed = breaker.state === "closed";
  }

  isOver(now: number, behindMs: number): boolean {
    if (now > this.#horizonAt) return true;
    if (now < this.#returnsAt || this.#waitingFromOutage > 0 || behindMs > CAUGHT_UP_MS) {
      return false;
    }
    this.#clearedAt = now;
    return true;
  }

  figures(): Figures {
    const { down, after, failed, dead, openings } = this.#counts;
    const weight = this.#weight;
    return {
      requestsWhileDown: down * weight,
      requestsAfter: after * weight,
      failedAfter: failed * weight,
      peakPerSecondAfter: this.#peak.most,
      firstSuccessAfterMs: this.#firstSuccess?.afterMs ?? null,
      backlogAtFirstSuccess: this.#firstSuccess?.backlog ?? null,
      clearedAfterMs: this.#clearedAt === null ? null : this.#clearedAt - this.#returnsAt,
      deadLetters: dead * weight,
      breakerOpenings: openings,
      timeline: this.#timeline.stepsUntil(this.#clearedAt ?? this.#horizonAt, weight),
    };
  }

  #changeBacklog(now: number, createdAt: number, change: number): void {
    this.#timeline.changeBacklog(now, change);
    this.#waiting += change;
    if (createdAt < this.#returnsAt) this.#waitingFromOutage += change;
  }
}
