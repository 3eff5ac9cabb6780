import type { HttpResult } from "../policy/classification.ts";
import type { Lane } from "../policy/lane.ts";
import { PeakCounter } from "./peak-counter.ts";
import { horizonAt, OUTAGE_STARTS_AT, outageEndsAt, type Scenario, stepMsOf } from "./scenario.ts";
import type { Delivery, SenderObserver } from "./sender-context.ts";
import { type Step, Timeline } from "./timeline.ts";

/**
 * The measurements of one run. "After" means from the end of the outage until the backlog has
 * cleared.
 */
export interface Metrics {
  requestsWhileDown: number;
  requestsAfter: number;
  /** How many of `requestsAfter` did not get a 2xx response. */
  failedAfter: number;
  peakPerSecondAfter: number;
  firstSuccessAfterMs: number | null;
  backlogAtFirstSuccess: number | null;
  /** Null if the backlog had not cleared by the run's time limit, `horizonAt`. */
  clearedAfterMs: number | null;
  deadLetters: number;
  breakerOpenings: number;
  timeline: Step[];
}

const MAX_CAUGHT_UP_LAG_MS = 250;

/** Collects the metrics of one run. Each simulated event represents `weight` real events. */
export class MetricsCollector implements SenderObserver {
  readonly #weight: number;
  readonly #outageEndedAt: number;
  readonly #horizonAt: number;
  readonly #peak: PeakCounter;
  readonly #timeline: Timeline;
  readonly #counts = { down: 0, after: 0, failed: 0, dead: 0, openings: 0 };
  #waiting = 0;
  #waitingFromOutage = 0;
  #isBreakerClosed = true;
  #firstSuccess: { afterMs: number; backlog: number } | null = null;
  #clearedAt: number | null = null;

  constructor(scenario: Scenario, weight = 1) {
    this.#weight = weight;
    this.#outageEndedAt = outageEndsAt(scenario);
    this.#horizonAt = horizonAt(scenario);
    // A sampled run makes as many requests in `weight` seconds as a full run makes in one second.
    this.#peak = new PeakCounter(1000 * weight);
    this.#timeline = new Timeline(stepMsOf(scenario));
  }

  onAccepted(createdAt: number): void {
    this.#changeBacklog(createdAt, createdAt, 1);
  }

  onRequest(now: number, result: HttpResult): void {
    this.#timeline.addRequest(now);
    if (now >= this.#outageEndedAt) {
      this.#peak.add(now);
      this.#counts.after += 1;
      if (result.kind === "error" || result.statusCode >= 300) this.#counts.failed += 1;
    } else if (now >= OUTAGE_STARTS_AT) {
      this.#counts.down += 1;
    }
  }

  onFinished(now: number, delivery: Delivery, status: "succeeded" | "dead"): void {
    this.#changeBacklog(now, delivery.startedAt, -1);
    if (status === "dead") {
      this.#counts.dead += 1;
    } else if (now >= this.#outageEndedAt) {
      const backlog = this.#waiting * this.#weight;
      this.#firstSuccess ??= { afterMs: now - this.#outageEndedAt, backlog };
    }
  }

  onLaneChanged(_now: number, { breaker }: Lane): void {
    if (this.#isBreakerClosed && breaker.state === "open") this.#counts.openings += 1;
    this.#isBreakerClosed = breaker.state === "closed";
  }

  shouldStop(now: number, lagMs: number): boolean {
    if (now > this.#horizonAt) return true;
    if (now < this.#outageEndedAt || this.#waitingFromOutage > 0 || lagMs > MAX_CAUGHT_UP_LAG_MS) {
      return false;
    }
    this.#clearedAt = now;
    return true;
  }

  metrics(): Metrics {
    const { down, after, failed, dead, openings } = this.#counts;
    const weight = this.#weight;
    return {
      requestsWhileDown: down * weight,
      requestsAfter: after * weight,
      failedAfter: failed * weight,
      peakPerSecondAfter: this.#peak.max,
      firstSuccessAfterMs: this.#firstSuccess?.afterMs ?? null,
      backlogAtFirstSuccess: this.#firstSuccess?.backlog ?? null,
      clearedAfterMs: this.#clearedAt === null ? null : this.#clearedAt - this.#outageEndedAt,
      deadLetters: dead * weight,
      breakerOpenings: openings,
      timeline: this.#timeline.stepsUntil(this.#clearedAt ?? this.#horizonAt, weight),
    };
  }

  #changeBacklog(now: number, createdAt: number, change: number): void {
    this.#timeline.changeBacklog(now, change);
    this.#waiting += change;
    if (createdAt < this.#outageEndedAt) this.#waitingFromOutage += change;
  }
}
