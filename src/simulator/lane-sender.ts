import TinyQueue from "tinyqueue";
import {
  admits,
  nextAdmissionAt,
  slotsOwedToBacklog,
  start,
  unreservedSlots,
} from "../policy/admission.ts";
import { disablesAt } from "../policy/breaker.ts";
import { classify, type HttpResult } from "../policy/classification.ts";
import { decide, reasonToGiveUp } from "../policy/decision.ts";
import { type Lane, NEW_LANE, observe } from "../policy/lane.ts";
import { between } from "../policy/random.ts";
import { type Choice, chooseDeliveries, LIVE_MS, retryRankAfter } from "../policy/send-order.ts";
import { Backlog, type LaneDelivery } from "./backlog.ts";
import type { SenderContext } from "./sender-context.ts";

interface InFlightRequest {
  delivery: LaneDelivery;
  isOldest: boolean;
  isLive: boolean;
  epoch: number;
  startedAt: number;
  result: HttpResult;
  finishesAt: number;
}

/** A dispatch cycle takes the time of a commit, plus this much for each result that it records. */
const MS_PER_RESULT = 0.2;
const POLL_INTERVAL_MS = 500;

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
  readonly #typeOf: (event: number) => string;
  readonly #backlog: Backlog;
  readonly #inFlight = new TinyQueue<InFlightRequest>([], (a, b) => a.finishesAt - b.finishesAt);
  #backlogInFlight = 0;
  #lane: Lane = NEW_LANE;
  /** The time of the last success with the breaker closed. Later attempts belong to the outage. */
  #lastHealthyAt = 0;

  constructor(context: SenderContext) {
    this.#context = context;
    this.#typeOf = context.typeOf ?? (() => "event");
    this.#backlog = new Backlog(context.traffic, this.#typeOf);
  }

  lagMs(now: number): number {
    return Math.max(0, now - this.#backlog.firstDueAt());
  }

  /** Runs one dispatch cycle, and returns the time of the next one. */
  runCycle(now: number): number {
    const { random, observer } = this.#context;
    const inFlightBefore = this.#inFlight.length;

    this.#backlog.advanceTo(now, (createdAt) => observer.onAccepted(createdAt));
    this.#recordFinished(now);
    this.#sweep(now);

    const workMs = MS_PER_RESULT * (inFlightBefore - this.#inFlight.length);
    const committedAt = now + Math.round(between(2, 10, random) + workMs);
    this.#claim(now, committedAt);

    const timerAt = this.#nextClaimAt(now) + Math.round(between(1, 3, random));
    return Math.max(committedAt, Math.min(timerAt, this.#inFlight.peek()?.finishesAt ?? Infinity));
  }

  #nextClaimAt(now: number): number {
    const { rules } = this.#context;
    const inFlight = this.#inFlight.length;
    const admissionAt = nextAdmissionAt(this.#lane, rules, inFlight, now);

    // Only a live delivery may take a reserved slot, so a backlog gives no reason to claim again.
    const isReserved = this.#backlogLimit(now) <= 0;
    const dueAt = this.#backlog.firstDueAt();
    if (!isReserved || admissionAt > now) return Math.max(admissionAt, dueAt);
    return Math.min(this.#backlog.nextEventAt, now + POLL_INTERVAL_MS);
  }

  /** How many more requests may start for deliveries that are not live. */
  #backlogLimit(now: number): number {
    const { rules } = this.#context;
    return Math.max(
      unreservedSlots(this.#lane, rules, this.#inFlight.length, now),
      slotsOwedToBacklog(this.#lane, rules, this.#backlogInFlight, now),
    );
  }

  #recordFinished(now: number): void {
    for (
      let next = this.#inFlight.peek();
      next && next.finishesAt <= now;
      next = this.#inFlight.peek()
    ) {
      this.#inFlight.pop();
      this.#backlogInFlight -= Number(!next.isLive);
      this.#record(next, now);
    }
  }

  #record({ delivery, isOldest, epoch, startedAt, result }: InFlightRequest, now: number): void {
    const { rules, random, observer } = this.#context;
    const { firstFailedAt } = delivery;
    const classification = classify(result, rules.retry.alsoRetry, now);
    const decision = decide(classification, delivery, rules.retry, now, random);

    const eventType = this.#typeOf(delivery.event);
    const queuedAt = delivery.startedAt;
    const observation = {
      classification,
      epoch,
      startedAt,
      eventType,
      queuedAt,
      isOldest,
      firstFailedAt,
    };
    const before = this.#lane;
    this.#lane = observe(before, observation, rules, now);
    if (decision.kind === "retry") {
      delivery.retryRank = retryRankAfter(this.#lane, observation, delivery.attempts, now);
      delivery.firstFailedAt ??= now;
      delivery.lastWaitMs = decision.waitMs;
      delivery.dueAt = now + decision.waitMs;
      delivery.notBefore = decision.basis === "retry-after" ? delivery.dueAt : 0;
      this.#backlog.requeue(delivery);
    } else {
      observer.onFinished(now, delivery, decision.kind);
    }

    observer.onLaneChanged?.(now, this.#lane);

    if (this.#lane.breaker.state !== "closed") return;
    if (before.breaker.state !== "closed") this.#backlog.endBackoffs(this.#lastHealthyAt);
    this.#lastHealthyAt = this.#lane.lastSuccessAt ?? 0;
  }

  /** Gives up on deliveries at the head of the queue. The rest are checked when they are chosen. */
  #sweep(now: number): void {
    while (this.#giveUp(this.#backlog.oldestUntried(), now));
    while (this.#giveUp(this.#backlog.longestDueRetry(), now));
  }

  #giveUp(delivery: LaneDelivery | undefined, now: number): boolean {
    if (!delivery || !this.#shouldGiveUp(delivery, now)) return false;

    this.#backlog.remove(delivery);
    this.#context.observer.onFinished(now, delivery, "dead");
    return true;
  }

  #shouldGiveUp(delivery: LaneDelivery, now: number): boolean {
    const { rules } = this.#context;
    const { breaker } = this.#lane;
    if (now >= disablesAt(breaker, rules.breaker)) return true;
    return reasonToGiveUp(delivery, rules.retry, breaker.state === "closed", now) !== null;
  }

  #claim(now: number, sentAt: number): void {
    const { rules, observer } = this.#context;
    const limit = admits(this.#lane, rules, this.#inFlight.length, now);
    if (limit === 0) return;

    const unreserved = this.#backlogLimit(now);
    const chosen: Choice<LaneDelivery>[] = [];
    for (const choice of chooseDeliveries(this.#lane, this.#backlog, { limit, unreserved, now })) {
      if (this.#shouldGiveUp(choice.delivery, now))
        observer.onFinished(now, choice.delivery, "dead");
      else chosen.push(choice);
    }
    if (chosen.length === 0) return;

    const deliveries = chosen.map(({ delivery }) => delivery);
    this.#lane = start(this.#lane, deliveries, rules, now);
    for (const choice of chosen) this.#send(choice, now, sentAt);
  }

  #send({ delivery, isOldest }: Choice<LaneDelivery>, startedAt: number, sentAt: number): void {
    const { result, afterMs } = this.#context.receiver(sentAt, delivery.event);
    this.#context.observer.onRequest(sentAt, result, delivery);
    delivery.attempts += 1;
    delivery.lastAttemptAt = sentAt;

    const { epoch } = this.#lane;
    const finishesAt = sentAt + afterMs;
    const isLive = delivery.attempts === 1 && startedAt - delivery.startedAt < LIVE_MS;
    this.#backlogInFlight += Number(!isLive);
    this.#inFlight.push({ delivery, isOldest, isLive, epoch, startedAt, result, finishesAt });
  }
}
