import type { HttpResult } from "../policy/classification.ts";
import { bareResponse } from "../policy/classification.ts";
import { between } from "../policy/random.ts";
import type { Random } from "../policy/rules.ts";
import { OUTAGE_STARTS_AT, outageEndsAt, type Scenario } from "./scenario.ts";

export interface TimedResult {
  result: HttpResult;
  afterMs: number;
}

/** Answers a request for an event. Calls must be made in order of `now`. */
export type Receiver = (now: number, event: number) => TimedResult;

const REFUSAL_LATENCY_MS = 1;
const COLD_SHARE_OF_CAPACITY = 0.1;
const DOWN: TimedResult = {
  result: { kind: "error", error: "refused", message: "", durationMs: REFUSAL_LATENCY_MS },
  afterMs: REFUSAL_LATENCY_MS,
};

/**
 * Models a receiver that is rate-limited by a token bucket, and that refuses connections during the
 * outage.
 */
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
    if (tokens < 1) return { result: refusal, afterMs: REFUSAL_LATENCY_MS };

    tokens -= 1;
    return {
      result: random() < failureShare ? failure : success,
      afterMs: Math.round(latencyMs * between(0.75, 1.25, random)),
    };
  };
}

/** How many requests a second the receiver can handle at the time `now`. */
export function capacityAt(scenario: Scenario, now: number): number {
  const upForMs = now - outageEndsAt(scenario);
  if (now < OUTAGE_STARTS_AT || upForMs >= scenario.coldStartMs) return scenario.capacity;
  if (upForMs < 0) return 0;

  const regained = (1 - COLD_SHARE_OF_CAPACITY) * (upForMs / scenario.coldStartMs);
  return scenario.capacity * (COLD_SHARE_OF_CAPACITY + regained);
}
