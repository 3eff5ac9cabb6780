import TinyQueue from "tinyqueue";
import { admits, nextAdmissionAt, start } from "../policy/admission.ts";
import { disablesAt } from "../policy/breaker.ts";
import { classify, type HttpResult } from "../policy/classification.ts";
import { decide, reasonToGiveUp } from "../policy/decision.ts";
import { type Lane, NEW_LANE, observe } from "../policy/lane.ts";
import { between } from "../policy/random.ts";
import { Backlog, type LaneDelivery } from "./backlog.ts";
import type { SenderContext } from "./sender-context.ts";

interface InFlightRequest {
  delivery: LaneDelivery;
  epoch: number;
  result: HttpResult;
  finishesAt: number;
}

/** A dispatch cycle takes the time of a commit, plus this much for each result that it records. */
const MS_PER_RESULT = 0.2;

/**
 * Simulates a Reknock worker: each dispatch cycle records the results that have arrived, then
 * claims deliveries.
 */
export function sendThroughLane(context: SenderContext): void {
  const worker = new Worker(context);
  let now = 0;
  while (!context.observer.shouldStop(now, worker.lagMs(now))) now = worker.runCycle(now);
}

class Worker {
  readonly #context: SenderContext;
  readonly #backlog: Backlog;
  readonly #inFlight = new TinyQueue<InFlightRequest>([], (a, b) => a.finishesAt - b.finishesAt);
  #lane: Lane = NEW_LANE;
  /** The time of the last success with the breaker closed. Later attempts belong to the outage. */
  #lastHealthyAt = 0;

  constructor(context: SenderContext) {
    this.#context = context;
    this.#backlog = new Backlog(context.traffic);
  }

  lagMs(now: number): number {
    return Math.max(0, now - this.#backlog.peek().dueAt);
  }

  /** Runs one dispatch cycle, and returns the time of the next one. */
  runCycle(now: number): number {
    const { rules, random, observer } = this.#context;
    const inFlightBefore = this.#inFlight.length;

    this.#backlog.acceptUntil(now, (createdAt) => observer.onAccepted(createdAt));
    this.#recordFinished(now);
    this.#sweep(now);

    const workMs = MS_PER_RESULT * (inFlightBefore - this.#inFlight.length);
    const committedAt = now + Math.round(between(2, 10, random) + workMs);
    this.#claim(now, committedAt);

    const admissionAt = nextAdmissionAt(this.#lane, rules, this.#inFlight.length, now);
    const lateByMs = Math.round(between(1, 3, random));
    const timerAt = Math.max(admissionAt, this.#backlog.peek().dueAt) + lateByMs;
    return Math.max(committedAt, Math.min(timerAt, this.#inFlight.peek()?.finishesAt ?? Infinity));
  }

  #recordFinished(now: number): void {
    for (
      let next = this.#inFlight.peek();
      next && next.finishesAt <= now;
      next = this.#inFlight.peek()
    ) {
      this.#inFlight.pop();
      this.#record(next, now);
    }
  }

  #record({ delivery, epoch, result }: InFlightRequest, now: number): void {
    const { rules, random, observer } = this.#context;
    const { firstFailedAt } = delivery;
    const classification = classify(result, rules.retry.alsoRetry, now);
    const decision = decide(classification, delivery, rules.retry, now, random);

    if (decision.kind === "retry") {
      delivery.firstFailedAt ??= now;
      delivery.lastWaitMs = decision.waitMs;
      delivery.dueAt = now + decision.waitMs;
      delivery.notBefore = decision.basis === "retry-after" ? delivery.dueAt : 0;
      this.#backlog.requeue(delivery);
    } else {
      observer.onFinished(now, delivery, decision.kind);
    }

    const before = this.#lane;
    this.#lane = observe(before, { classification, epoch, firstFailedAt }, rules, now);
    observer.onLaneChanged?.(now, this.#lane);

    if (this.#lane.breaker.state !== "closed") return;
    if (before.breaker.state !== "closed") this.#backlog.release(this.#lastHealthyAt, now);
    this.#lastHealthyAt = this.#lane.lastSuccessAt ?? 0;
  }

  /** Gives up on deliveries at the head of the queue. The rest are checked when they get there. */
  #sweep(now: number): void {
    while (this.#shouldGiveUp(this.#backlog.peek(), now)) {
      const delivery = this.#backlog.takeOldestDue(now);
      if (!delivery) return;
      this.#context.observer.onFinished(now, delivery, "dead");
    }
  }

  #shouldGiveUp(delivery: LaneDelivery, now: number): boolean {
    const { rules } = this.#context;
    const { breaker } = this.#lane;
    if (now >= disablesAt(breaker, rules.breaker)) return true;
    return reasonToGiveUp(delivery, rules.retry, breaker.state === "closed", now) !== null;
  }

  #claim(now: number, sentAt: number): void {
    const { rules } = this.#context;
    const admitted = admits(this.#lane, rules, this.#inFlight.length, now);
    const isProbing = this.#lane.breaker.state !== "closed";

    const claimed: LaneDelivery[] = [];
    while (claimed.length < admitted) {
      const probe = isProbing ? this.#backlog.takeNewestUntried() : undefined;
      const delivery = probe ?? this.#backlog.takeOldestDue(now);
      if (!delivery) break;
      claimed.push(delivery);
      this.#sweep(now);
    }
    if (claimed.length === 0) return;

    this.#lane = start(this.#lane, claimed.length, rules, now);
    for (const delivery of claimed) this.#send(delivery, sentAt);
  }

  #send(delivery: LaneDelivery, now: number): void {
    const { result, afterMs } = this.#context.receiver(now, delivery.event);
    delivery.attempts += 1;
    delivery.lastAttemptAt = now;

    this.#context.observer.onRequest(now, result);
    this.#inFlight.push({ delivery, epoch: this.#lane.epoch, result, finishesAt: now + afterMs });
  }
}
