/** One outage. The clock starts at 0, with the receiver healthy. Times are in milliseconds. */
export interface Scenario {
  outageMs: number;
  eventsPerSecond: number;
  /** Requests a second that the receiver can take. */
  capacity: number;
  /** Requests that it can take at once. */
  burst: number;
  /** How long its capacity takes to grow back after the outage. */
  coldStartMs: number;
  latencyMs: number;
  /** Its answer to requests beyond its capacity. */
  refusalStatus: number;
  /** The `Retry-After` on that answer, or null for none. */
  retryAfterMs: number | null;
  /** The share of requests that it fails at random, whatever the load. */
  failureShare: number;
  failureStatus: number;
  seed: number;
}

/** Long enough for a lane to open its window, so that the outage finds it at full speed. */
export const OUTAGE_STARTS_AT = 10_000;

/** Time for the last long backoffs to run out, shortened when traffic makes it costly. */
const MAX_TAIL_MS = 6 * 60 * 60 * 1000;
const MAX_TAIL_EVENTS = 2_000_000;

const STEPS_TO_IDEAL_END = 200;

export function outageEndsAt(scenario: Scenario): number {
  return OUTAGE_STARTS_AT + scenario.outageMs;
}

/** Deliveries a second that the receiver can complete beyond the live traffic. */
export function spareCapacity({ capacity, failureShare, eventsPerSecond }: Scenario): number {
  return capacity * (1 - failureShare) - eventsPerSecond;
}

/** The backlog divided by the spare capacity. It leaves out the cold start. */
export function leastClearingMs(scenario: Scenario): number {
  return (scenario.outageMs * scenario.eventsPerSecond) / spareCapacity(scenario);
}

/** When a sender that wasted nothing would have caught up, at the latest. */
export function idealEndAt(scenario: Scenario): number {
  const { coldStartMs, eventsPerSecond } = scenario;
  const warmingMs = coldStartMs * (1 + eventsPerSecond / spareCapacity(scenario));
  return outageEndsAt(scenario) + warmingMs + leastClearingMs(scenario);
}

/** When a run stops if its backlog has not cleared. */
export function horizonAt(scenario: Scenario): number {
  const recoveryMs = idealEndAt(scenario) - outageEndsAt(scenario);
  const tailMs = Math.min(MAX_TAIL_MS, (MAX_TAIL_EVENTS * 1000) / scenario.eventsPerSecond);
  return Math.ceil(outageEndsAt(scenario) + 2 * recoveryMs + tailMs);
}

/** The length of a timeline's step: whole seconds. */
export function stepMsOf(scenario: Scenario): number {
  return 1000 * Math.ceil(idealEndAt(scenario) / STEPS_TO_IDEAL_END / 1000);
}

/** How many requests that sender would have made by then. */
export function leastRequests(scenario: Scenario): number {
  return (idealEndAt(scenario) * scenario.eventsPerSecond) / 1000 / (1 - scenario.failureShare);
}
