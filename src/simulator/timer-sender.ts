import TinyQueue from "tinyqueue";
import { classify } from "../policy/classification.ts";
import { decide } from "../policy/decision.ts";
import { type Delivery, newDelivery, type SenderContext } from "./sender-context.ts";

/**
 * Simulates a typical sender: each delivery has its own timer, and is sent as soon as it is due.
 */
export function sendOnTimers(context: SenderContext): void {
  const { traffic, observer } = context;
  const timers = new TinyQueue([newDelivery(0, traffic(0))], (a, b) => a.dueAt - b.dueAt);

  for (let next = timers.pop(); next && !observer.shouldStop(next.dueAt, 0); next = timers.pop()) {
    if (next.attempts === 0) {
      observer.onAccepted(next.startedAt);
      timers.push(newDelivery(next.event + 1, traffic(next.event + 1)));
    }
    if (attempt(next, context) === "retry") timers.push(next);
  }
}

function attempt(delivery: Delivery, context: SenderContext): "retry" | "finished" {
  const { rules, receiver, random, observer } = context;
  const { result, afterMs } = receiver(delivery.dueAt, delivery.event);
  const answeredAt = delivery.dueAt + afterMs;
  delivery.attempts += 1;
  observer.onRequest(delivery.dueAt, result, delivery);

  const classification = classify(result, rules.retry.alsoRetry, answeredAt);
  const decision = decide(classification, delivery, rules.retry, answeredAt, random);
  if (decision.kind !== "retry") {
    observer.onFinished(answeredAt, delivery, decision.kind);
    return "finished";
  }

  delivery.lastWaitMs = decision.waitMs;
  delivery.dueAt = answeredAt + decision.waitMs;
  return "retry";
}
