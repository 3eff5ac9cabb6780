import { isFailureExplained } from "./explained-failures.js";
import { attemptFor, attemptsOf, isResponseRecorded, nameOf } from "./traces.js";

/**
 * Checks only responses that the gateway recorded: it cannot obey a `Retry-After` that it missed.
 */
export function* retryAfterIsKept({ traces }) {
  for (const trace of traces) {
    for (const earlier of trace.arrivals) {
      if (!earlier.retryAfterMs || !isResponseRecorded(trace, earlier)) continue;

      for (const { attempt, at } of trace.arrivals) {
        const earlyMs = earlier.answeredAt + earlier.retryAfterMs - at;
        if (attempt > earlier.attempt && earlyMs > 0) {
          yield `attempt ${attempt} of ${nameOf(trace)} came ${earlyMs} ms early`;
        }
      }
    }
  }
}

export function* maxAttemptsIsACap({ traces }) {
  for (const trace of traces) {
    const { arrivals, deliveries, destination } = trace;
    const count = Math.max(arrivals.length, deliveries[0]?.attemptCount ?? 0);
    if (count > destination.maxAttempts) {
      yield `${nameOf(trace)} had ${count} attempts, of ${destination.maxAttempts} allowed`;
    }
  }
}

/**
 * Each request has its own recorded attempt, and a recorded status is the one the receiver sent.
 */
export function* historyMatchesRequests({ traces }) {
  for (const trace of traces) {
    const numbers = new Set();
    for (const arrival of trace.arrivals) {
      const name = `attempt ${arrival.attempt} of ${nameOf(trace)}`;
      const attempt = attemptFor(trace, arrival);

      if (numbers.has(arrival.attempt)) yield `${name} arrived twice`;
      else if (!attempt) yield `${name} arrived, and is not on record`;
      else if (attempt.statusCode !== null && attempt.statusCode !== arrival.status) {
        yield `${name} got ${arrival.status}, and is on record with ${attempt.statusCode}`;
      }
      numbers.add(arrival.attempt);
    }
  }
}

/** Each counted attempt either reached the receiver or failed for a known reason. */
export function* waitingCostsNoAttempts({ traces, faults }) {
  for (const trace of traces) {
    const attempts = attemptsOf(trace);
    const counted = trace.deliveries[0]?.attemptCount ?? 0;
    if (counted !== attempts.length) {
      yield `${nameOf(trace)} counts ${counted} attempts, and has ${attempts.length} on record`;
    }

    for (const attempt of attempts) {
      const hasArrived = trace.arrivals.some((arrival) => arrival.attempt === attempt.number);
      if (!hasArrived && !isFailureExplained(attempt, trace.destination, faults)) {
        yield `attempt ${attempt.number} of ${nameOf(trace)} was counted, and never arrived`;
      }
    }
  }
}
