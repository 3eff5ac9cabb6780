import { isFailureExplained } from "./explained-failures.js";
import { attemptFor, isSuccess, nameOf } from "./traces.js";

/** Finds each time that an event was sent again after its receiver had accepted it. */
export function duplicatesIn(trace) {
  const { arrivals } = trace;
  return arrivals
    .filter(({ status }) => isSuccess(status))
    .filter((accepted) => arrivals.some(({ attempt }) => attempt > accepted.attempt))
    .map((accepted) => ({ accepted, cause: attemptFor(trace, accepted) }));
}

export function* duplicatesHaveACause({ traces, faults }) {
  for (const trace of traces) {
    for (const { accepted, cause } of duplicatesIn(trace)) {
      if (!isFailureExplained(cause, trace.destination, faults)) {
        yield `${nameOf(trace)} was accepted at attempt ${accepted.attempt}, and sent again`;
      }
    }
  }
}
