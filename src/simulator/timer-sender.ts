import TinyQueue from "tinyqueue";
import { classify } from "../policy/classification.ts";
import { decide } from "../policy/decision.ts";
import { type Delivery, newDelivery, type World } from "./world.ts";

/** Sends as most senders do: each delivery has its own timer, and goes the moment it is due. */
export function sendOnTimers(world: World): void {
  const { traffic, watcher } = world;
  const timers = new TinyQueue([newDelivery(0, traffic(0))], (a, b) => a.dueAt - b.dueAt);

  for (let next = timers.pop(); next && !watcher.isOver(next.dueAt, 0); next = timers.pop()) {
    if (next.attempts === 0) {
      watcher.accepted(next.startedAt);
      timers.push(newDelivery(next.event + 1, traffic(next.event + 1)));
    }
    if (attempt(next, world) === "retry") timers.push(next);
  }
}

function attempt(delivery: Delivery, world: World): "retry" | "finished" {
  const { rules, receiver, random, watcher } = world;
  const { outcome, afterMs } = receiver(delivery.dueAt, delivery.event);
  const answeredAt = delivery.dueAt + afterMs;
  delivery.attempts += 1;
  watcher.requested(delivery.dueAt, outcome);

  const classification = classify(outcome, rules.retry.alsoRetry, answeredAt);
  const decision = decide(classification, delivery, rules.retry, answeredAt, random);
  if (decision.kind !== "retry") {
    watcher.finished(answeredAt, delivery, decision.kind);
    return "finished";
  }

  delivery.lastWaitMs = decision.waitMs;
  delivery.dueAt = answeredAt + decision.waitMs;
  return "retry";
}
