import TinyQueue from "tinyqueue";
import { admits, nextAdmissionAt, start } from "../policy/admission.ts";
import { disablesAt } from "../policy/breaker.ts";
import { classify, type HttpResult } from "../policy/classification.ts";
import { decide, reasonToGiveUp } from "../policy/decision.ts";
import { type Lane, NEW_LANE, observe } from "../policy/lane.ts";
import { between } from "../policy/random.ts";
import { Backlog, type LaneDelivery } from "./backlog.ts";
import type { World } from "./world.ts";

interface Flight {
  delivery: LaneDelivery;
  epoch: number;
  outcome: HttpResult;
  landsAt: number;
}

/** A turn takes the time of a commit, and this much more for each result that it records. */
const MS_PER_RESULT = 0.2;

/** Sends as a Reknock worker does: each turn settles what has come back, then claims. */
export function sendThroughLane(world: World): void {
  const worker = new Worker(world);
  let now = 0;
  while (!world.watcher.isOver(now, worker.behindMs(now))) now = worker.turn(now);
}

class Worker {
  readonly #world: World;
  readonly #backlog: Backlog;
  readonly #flights = new TinyQueue<Flight>([], (a, b) => a.landsAt - b.landsAt);
  #lane: Lane = NEW_LANE;
  /** The last success with the breaker closed. Attempts since then belong to the outage. */
  #lastGoodAt = 0;

  constructor(world: World) {
    this.#world = world;
    this.#backlog = new Backlog(world.traffic);
  }

  behindMs(now: number): number {
    return Math.max(0, now - this.#backlog.peek().dueAt);
  }

  /** Returns the time of the next turn. */
  turn(now: number): number {
    const { rules, random, watcher } = this.#world;
    const inFlight = this.#flights.length;

    this.#backlog.acceptUntil(now, (createdAt) => watcher.accepted(createdAt));
    this.#settleLanded(now);
    this.#sweep(now);

    const workMs = MS_PER_RESULT * (inFlight - this.#flights.length);
    const committedAt = now + Math.round(between(2, 10, random) + workMs);
    this.#claim(now, committedAt);

    const admissionAt = nextAdmissionAt(this.#lane, rules, this.#flights.length, now);
    const lateByMs = Math.round(between(1, 3, random));
    const timerAt = Math.max(admissionAt, this.#backlog.peek().dueAt) + lateByMs;
    return Math.max(committedAt, Math.min(timerAt, this.#flights.peek()?.landsAt ?? Infinity));
  }

  #settleLanded(now: number): void {
    for (
      let next = this.#flights.peek();
      next && next.landsAt <= now;
      next = this.#flights.peek()
    ) {
      this.#flights.pop();
      this.#settle(next, now);
    }
  }

  #settle({ delivery, epoch, outcome }: Flight, now: number): void {
    const { rules, random, watcher } = this.#world;
    const { firstFailedAt } = delivery;
    const classification = classify(outcome, rules.retry.alsoRetry, now);
    const decision = decide(classification, delivery, rules.retry, now, random);

    if (decision.kind === "retry") {
      delivery.firstFailedAt ??= now;
      delivery.lastWaitMs = decision.waitMs;
      delivery.dueAt = now + decision.waitMs;
      delivery.notBefore = decision.basis === "retry-after" ? delivery.dueAt : 0;
      this.#backlog.putBack(delivery);
    } else {
      watcher.finished(now, delivery, decision.kind);
    }

    const before = this.#lane;
    this.#lane = observe(before, { classification, epoch, firstFailedAt }, rules, now);
    watcher.laneChanged?.(now, this.#lane);

    if (this.#lane.breaker.state !== "closed") return;
    if (before.breaker.state !== "closed") this.#backlog.release(this.#lastGoodAt, now);
    this.#lastGoodAt = this.#lane.lastSuccessAt ?? 0;
  }

  /** Deliveries further back are given up on when they reach the head of the queue. */
  #sweep(now: number): void {
    while (this.#isHopeless(this.#backlog.peek(), now)) {
      const delivery = this.#backlog.takeOldestDue(now);
      if (!delivery) return;
      this.#world.watcher.finished(now, delivery, "dead");
    }
  }

  #isHopeless(delivery: LaneDelivery, now: number): boolean {
    const { rules } = this.#world;
    const { breaker } = this.#lane;
    if (now >= disablesAt(breaker, rules.breaker)) return true;
    return reasonToGiveUp(delivery, rules.retry, breaker.state === "closed", now) !== null;
  }

  #claim(now: number, sentAt: number): void {
    const { rules } = this.#world;
    const admitted = admits(this.#lane, rules, this.#flights.length, now);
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
    const { outcome, afterMs } = this.#world.receiver(now, delivery.event);
    delivery.attempts += 1;
    delivery.lastAttemptAt = now;

    this.#world.watcher.requested(now, outcome);
    this.#flights.push({ delivery, epoch: this.#lane.epoch, outcome, landsAt: now + afterMs });
  }
}
