import type { HttpResult } from "../policy/classification.ts";
import type { Lane } from "../policy/lane.ts";
import type { Random, Rules } from "../policy/rules.ts";
import type { Receiver } from "./receiver.ts";
import type { Traffic } from "./traffic.ts";

/** The inputs of a simulated sender, and the observer that it reports to. */
export interface SenderContext {
  rules: Rules;
  traffic: Traffic;
  /** Each event's type. Without it, all events have the same one. */
  typeOf?: (event: number) => string;
  receiver: Receiver;
  random: Random;
  observer: SenderObserver;
}

/** Is notified of what a sender does, and decides when the run stops. */
export interface SenderObserver {
  onAccepted(createdAt: number): void;
  onRequest(now: number, result: HttpResult, delivery: Delivery): void;
  onFinished(now: number, delivery: Delivery, status: "succeeded" | "dead"): void;
  onLaneChanged?(now: number, lane: Lane): void;
  /** `lagMs` is how long the oldest due delivery has been waiting to be sent. */
  shouldStop(now: number, lagMs: number): boolean;
}

/** A simulated delivery. It has the fields of `Run`, so it can be passed to the retry policy. */
export interface Delivery {
  event: number;
  startedAt: number;
  attempts: number;
  lastWaitMs: number | null;
  dueAt: number;
}

export function newDelivery(event: number, createdAt: number): Delivery {
  return { event, startedAt: createdAt, attempts: 0, lastWaitMs: null, dueAt: createdAt };
}
