import { backoff } from "../policy/backoff.ts";
import type { RetryRules } from "../policy/rules.ts";
import { idealEndAt, type Scenario } from "./scenario.ts";

const MAX_UNSAMPLED_REQUESTS = 1_000_000;
const REQUESTS_IN_SAMPLE = 250_000;
const MIN_EVENTS_IN_SAMPLE = 1000;

/**
 * How many real events each simulated event represents. Sampling keeps the runs of the timer
 * strategies short.
 */
export function sampleWeight(scenario: Scenario, retry: RetryRules): number {
  const endAt = idealEndAt(scenario);
  const events = (endAt * scenario.eventsPerSecond) / 1000;
  const requests = events * typicalAttempts(retry, endAt / 2);
  if (requests <= MAX_UNSAMPLED_REQUESTS) return 1;

  const weightForBudget = Math.ceil(requests / REQUESTS_IN_SAMPLE);
  return Math.max(1, Math.min(weightForBudget, Math.floor(events / MIN_EVENTS_IN_SAMPLE)));
}

/**
 * Divides both the traffic and the receiver's capacity by `weight`. The burst is not divided: the
 * share of independent requests that a token bucket refuses depends on the relative load and the
 * bucket's size, not on the absolute rate.
 */
export function scaleDown(scenario: Scenario, weight: number): Scenario {
  return {
    ...scenario,
    eventsPerSecond: scenario.eventsPerSecond / weight,
    capacity: scenario.capacity / weight,
  };
}

function typicalAttempts(retry: RetryRules, withinMs: number): number {
  let attempts = 1;
  let waitMs = 0;
  for (let elapsedMs = 0; elapsedMs < withinMs && attempts < retry.maxAttempts; attempts++) {
    waitMs = backoff(retry, attempts - 1, waitMs, () => 0.5);
    elapsedMs += waitMs;
  }
  return attempts;
}
