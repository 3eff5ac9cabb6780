/** One outage. The clock starts at 0, with the receiver healthy. Times are in milliseconds. */
export interface Scenario {
  outageMs: number;
  eventsPerSecond: number;
  /** Requests a second that the receiver can take. */
  capacity: number;
  /** Requests that the receiver can take at once. */
  burst: number;
  /** How long the receiver takes to regain its full capacity after the outage. */
  coldStartMs: number;
  latencyMs: number;
  /** The status that the receiver returns for requests beyond its capacity. */
  refusalStatus: number;
  /** The `Retry-After` sent with `refusalStatus`, or null for none. */
  retryAfterMs: number | null;
  /** The share of requests that the receiver fails at random, whatever the load. */
  failureShare: number;
  failureStatus: number;
  seed: number;
}

/** Late enough for a lane's concurrency window to grow, so the outage starts at full speed. */
export const OUTAGE_STARTS_AT = 10_000;

/**
 * Extra time at the end of a run for the last long backoffs to elapse. Under heavy traffic it is
 * cut to `MAX_TAIL_EVENTS` events, to keep the run short.
 */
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

/** The minimum time to clear the backlog: its size over the spare capacity. Ignores cold start. */
export function leastClearingMs(scenario: Scenario): number {
  return (scenario.outageMs * scenario.eventsPerSecond) / spareCapacity(scenario);
}

/** The latest time at which an ideal sender, which wastes no requests, would have caught up. */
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

/** The length of one timeline step, rounded up to whole seconds. */
export function stepMsOf(scenario: Scenario): number {
  return 1000 * Math.ceil(idealEndAt(scenario) / STEPS_TO_IDEAL_END / 1000);
}

/** How many requests an ideal sender would have made by `idealEndAt`. */
export function leastRequests(scenario: Scenario): number {
  return (idealEndAt(scenario) * scenario.eventsPerSecond) / 1000 / (1 - scenario.failureShare);
}
