import type { HttpResult } from "../policy/classification.ts";
import { bareResponse } from "../policy/classification.ts";
import { between } from "../policy/random.ts";
import type { Random } from "../policy/rules.ts";
import { OUTAGE_STARTS_AT, outageEndsAt, type Scenario } from "./scenario.ts";

export interface Answer {
  outcome: HttpResult;
  afterMs: number;
}

/** Answers a request for an event. Requests must come in the order of their times. */
export type Receiver = (now: number, event: number) => Answer;

const AT_ONCE_MS = 1;
const COLD_SHARE_OF_CAPACITY = 0.1;
const DOWN: Answer = {
  outcome: { kind: "error", error: "refused", message: "", durationMs: AT_ONCE_MS },
  afterMs: AT_ONCE_MS,
};

/** A token bucket in front of a handler. It refuses connections during the outage. */
export function modelReceiver(scenario: Scenario, random: Random): Receiver {
  const { burst, latencyMs, retryAfterMs, failureShare } = scenario;
  const retryAfter = retryAfterMs === null ? [] : [String(retryAfterMs / 1000)];
  const refusal = bareResponse(scenario.refusalStatus, retryAfter);
  const failure = bareResponse(scenario.failureStatus, []);
  const success = bareResponse(200, []);

  let tokens = burst;
  let filledAt = 0;

  return (now) => {
    if (now >= OUTAGE_STARTS_AT && now < outageEndsAt(scenario)) return DOWN;

    tokens = Math.min(burst, tokens + ((now - filledAt) * capacityAt(scenario, now)) / 1000);
    filledAt = now;
    if (tokens < 1) return { outcome: refusal, afterMs: AT_ONCE_MS };

    tokens -= 1;
    return {
      outcome: random() < failureShare ? failure : success,
      afterMs: Math.round(latencyMs * between(0.75, 1.25, random)),
    };
  };
}

/** Requests a second that the receiver can take at a time. */
export function capacityAt(scenario: Scenario, now: number): number {
  const upForMs = now - outageEndsAt(scenario);
  if (now < OUTAGE_STARTS_AT || upForMs >= scenario.coldStartMs) return scenario.capacity;
  if (upForMs < 0) return 0;

  const regained = (1 - COLD_SHARE_OF_CAPACITY) * (upForMs / scenario.coldStartMs);
  return scenario.capacity * (COLD_SHARE_OF_CAPACITY + regained);
}
