import type { HttpResult } from "../policy/classification.ts";
import type { Lane } from "../policy/lane.ts";
import type { Random, Rules } from "../policy/rules.ts";
import type { Receiver } from "./receiver.ts";
import type { Traffic } from "./traffic.ts";

/** Everything around a sender. */
export interface World {
  rules: Rules;
  traffic: Traffic;
  receiver: Receiver;
  random: Random;
  watcher: Watcher;
}

/** Hears what a sender does, and says when to stop. */
export interface Watcher {
  accepted(createdAt: number): void;
  requested(now: number, outcome: HttpResult): void;
  finished(now: number, delivery: Delivery, ending: "succeeded" | "dead"): void;
  laneChanged?(now: number, lane: Lane): void;
  /** `behindMs` is how long the oldest due delivery has been waiting to go. */
  isOver(now: number, behindMs: number): boolean;
}

/** It is also the `Run` that the policies read. */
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
