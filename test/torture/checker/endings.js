import { isSuccess, nameOf } from "./stories.js";

export function* everyDeliveryEnds({ stories, leftInOutbox }) {
  if (leftInOutbox > 0) yield `${leftInOutbox} rows are still in the outbox`;

  for (const story of stories) {
    for (const delivery of story.deliveries) {
      const problem = problemWith(delivery, story);
      if (problem) yield `${nameOf(story)} ${problem}`;
    }
  }
}

function problemWith(delivery, story) {
  switch (delivery.status) {
    case "succeeded":
      return story.arrivals.some(({ status }) => isSuccess(status))
        ? null
        : "is marked succeeded, and the receiver never accepted it";
    case "dead":
      return deservedToDie(delivery, story)
        ? null
        : `is dead as ${delivery.reason}, which its attempts do not bear out`;
    default:
      return `is left ${delivery.status}`;
  }
}

/** Nothing in a run expires, is disabled or is blocked, so only these two reasons can be true. */
function deservedToDie({ reason, attemptCount, attempts }, { destination, arrivals }) {
  if (attempts.some(({ statusCode }) => isSuccess(statusCode))) return false;
  if (reason === "exhausted") return attemptCount >= destination.maxAttempts;
  return reason === "rejected" && arrivals.some(({ status }) => status === 422);
}

export function* noProcessCrashes({ crashes }) {
  yield* crashes;
}
