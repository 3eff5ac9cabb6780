import { isSuccess } from "../../policy/classification.ts";
import { seededRandom } from "../../policy/random.ts";
import type { Rules } from "../../policy/rules.ts";
import { sendThroughLane } from "../lane-sender.ts";
import type { Delivery, SenderObserver } from "../sender-context.ts";
import { sendOnTimers } from "../timer-sender.ts";
import { eventsOf, type MixEvents } from "./events.ts";
import type { Mix } from "./mix.ts";
import { mixReceiver } from "./receiver.ts";

export interface SentRequest {
  event: number;
  dueAt: number;
  sentAt: number;
  succeeded: boolean;
}

/** Everything that one sender did with one mix. */
export interface MixRun {
  mix: Mix;
  events: MixEvents;
  /** In the order that they were sent. */
  requests: SentRequest[];
  /** The deliveries that had failed and not been sent again when the run ended. */
  waitingRetries: Delivery[];
  endedAt: number;
}

/** How long a run goes on once the receiver is healthy. */
const HEALTHY_MS = 360_000;

export function runMix(mix: Mix, sender: "lane" | "timers", rules: Rules): MixRun {
  const random = seededRandom(~mix.seed);
  const events = eventsOf(mix);
  const requests: SentRequest[] = [];
  const unfinished = new Map<Delivery, number>();
  const endedAt = mix.healthyAt + HEALTHY_MS;

  const observer: SenderObserver = {
    onAccepted() {},
    onRequest(sentAt, result, delivery) {
      const { event, dueAt } = delivery;
      requests.push({ event, dueAt, sentAt, succeeded: isSuccess(result) });
      unfinished.set(delivery, sentAt);
    },
    onFinished: (_now, delivery) => unfinished.delete(delivery),
    shouldStop: (now) => now >= endedAt,
  };
  const receiver = mixReceiver(mix, events.isBad, rules.timeoutMs, random);
  const send = sender === "lane" ? sendThroughLane : sendOnTimers;
  send({ rules, traffic: events.traffic, typeOf: events.typeOf, receiver, random, observer });

  const waitingRetries = [...unfinished].flatMap(([it, sentAt]) => (it.dueAt > sentAt ? [it] : []));
  return { mix, events, requests, waitingRetries, endedAt };
}
