import { isExcused } from "./excuses.js";
import { attemptBehind, isSuccess, nameOf } from "./stories.js";

/** Each time that an event was sent again after its receiver had accepted it. */
export function duplicatesIn(story) {
  const { arrivals } = story;
  return arrivals
    .filter(({ status }) => isSuccess(status))
    .filter((accepted) => arrivals.some(({ attempt }) => attempt > accepted.attempt))
    .map((accepted) => ({ accepted, cause: attemptBehind(story, accepted) }));
}

export function* duplicatesHaveACause({ stories, faults }) {
  for (const story of stories) {
    for (const { accepted, cause } of duplicatesIn(story)) {
      if (!isExcused(cause, story.destination, faults)) {
        yield `${nameOf(story)} was accepted at attempt ${accepted.attempt}, and sent again`;
      }
    }
  }
}
