import type { DeliveryStatus } from "../model/delivery.ts";
import type { Transition } from "../model/destination.ts";
import type { DeadReason } from "../policy/decision.ts";
import type { ErrorKind } from "../policy/verdict.ts";

/** What a transaction did that the rest of the process wants to know: for logs, metrics, charts. */
export interface News {
  at: number;
  /** Lanes that may have new work. */
  laneIds: number[];
  transitions: Transition[];
  accepted: { api: number; inbound: number; system: number };
  attempts: Settled[];
  deadLetters: { laneId: number; reason: DeadReason; count: number }[];
  hasStartedReplay: boolean;
}

/** What became of an attempt. */
export interface Settled {
  laneId: number;
  deliveryId: string;
  eventId: string;
  destinationId: string | undefined;
  attempt: number;
  answer: number | ErrorKind;
  durationMs: number;
  status: DeliveryStatus;
  decision: string;
}

export function noNews(at = 0): News {
  return {
    at,
    laneIds: [],
    transitions: [],
    accepted: { api: 0, inbound: 0, system: 0 },
    attempts: [],
    deadLetters: [],
    hasStartedReplay: false,
  };
}
