import { backoff } from "../policy/backoff.ts";
import type { RetryRules } from "../policy/rules.ts";
import { idealEndAt, type Scenario } from "./scenario.ts";

const MAX_UNSAMPLED_REQUESTS = 1_000_000;
const REQUESTS_IN_SAMPLE = 250_000;
const FEWEST_EVENTS_IN_SAMPLE = 1000;

/** How many events each simulated one must stand for, to keep a run on timers short. */
export function sampleWeight(scenario: Scenario, retry: RetryRules): number {
  const endAt = idealEndAt(scenario);
  const events = (endAt * scenario.eventsPerSecond) / 1000;
  const requests = events * typicalAttempts(retry, endAt / 2);
  if (requests <= MAX_UNSAMPLED_REQUESTS) return 1;

  const affordable = Math.ceil(requests / REQUESTS_IN_SAMPLE);
  return Math.max(1, Math.min(affordable, Math.floor(events / FEWEST_EVENTS_IN_SAMPLE)));
}

/**
 * The same load on a receiver `weight` times smaller. The burst stays as it is, because the share
 * of unrelated requests that a bucket refuses depends on the load and the tokens, not the rate.
 */
export function sampled(scenario: Scenario, weight: number): Scenario {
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
