import { isSuccess, nameOf } from "./traces.js";

/** Each delivery has succeeded or is dead, and its attempts support that status. */
export function* everyDeliveryEnds({ traces, leftInOutbox }) {
  if (leftInOutbox > 0) yield `${leftInOutbox} rows are still in the outbox`;

  for (const trace of traces) {
    for (const delivery of trace.deliveries) {
      const problem = problemWith(delivery, trace);
      if (problem) yield `${nameOf(trace)} ${problem}`;
    }
  }
}

function problemWith(delivery, trace) {
  switch (delivery.status) {
    case "succeeded":
      return trace.arrivals.some(({ status }) => isSuccess(status))
        ? null
        : "is marked succeeded, and the receiver never accepted it";
    case "dead":
      return isDeadReasonValid(delivery, trace)
        ? null
        : `is dead as ${delivery.reason}, which its attempts do not bear out`;
    default:
      return `is left ${delivery.status}`;
  }
}

/**
 * Only "exhausted" and "rejected" are valid: nothing in a run expires, is disabled or is blocked.
 */
function isDeadReasonValid({ reason, attemptCount, attempts }, { destination, arrivals }) {
  if (attempts.some(({ statusCode }) => isSuccess(statusCode))) return false;
  if (reason === "exhausted") return attemptCount >= destination.maxAttempts;
  return reason === "rejected" && arrivals.some(({ status }) => status === 422);
}

export function* noProcessCrashes({ crashes }) {
  yield* crashes;
}
