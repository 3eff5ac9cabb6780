import { isExcused } from "./excuses.js";
import { attemptBehind, attemptsOf, nameOf, wasHeard } from "./stories.js";

/** A gateway that never heard the answer cannot know of its `Retry-After`. */
export function* retryAfterIsKept({ stories }) {
  for (const story of stories) {
    for (const asking of story.arrivals) {
      if (!asking.retryAfterMs || !wasHeard(story, asking)) continue;

      for (const { attempt, at } of story.arrivals) {
        const earlyMs = asking.answeredAt + asking.retryAfterMs - at;
        if (attempt > asking.attempt && earlyMs > 0) {
          yield `attempt ${attempt} of ${nameOf(story)} came ${earlyMs} ms early`;
        }
      }
    }
  }
}

export function* maxAttemptsIsACap({ stories }) {
  for (const story of stories) {
    const { arrivals, deliveries, destination } = story;
    const count = Math.max(arrivals.length, deliveries[0]?.attemptCount ?? 0);
    if (count > destination.maxAttempts) {
      yield `${nameOf(story)} had ${count} attempts, of ${destination.maxAttempts} allowed`;
    }
  }
}

/** Each request has an attempt of its own, and an answer on record is one that it really got. */
export function* historyIsTrue({ stories }) {
  for (const story of stories) {
    const numbers = new Set();
    for (const arrival of story.arrivals) {
      const name = `attempt ${arrival.attempt} of ${nameOf(story)}`;
      const attempt = attemptBehind(story, arrival);

      if (numbers.has(arrival.attempt)) yield `${name} arrived twice`;
      else if (!attempt) yield `${name} arrived, and is not on record`;
      else if (attempt.statusCode !== null && attempt.statusCode !== arrival.status) {
        yield `${name} got ${arrival.status}, and is on record with ${attempt.statusCode}`;
      }
      numbers.add(arrival.attempt);
    }
  }
}

/** So each attempt that was counted reached the receiver, or has an excuse. */
export function* waitingIsFree({ stories, faults }) {
  for (const story of stories) {
    const attempts = attemptsOf(story);
    const counted = story.deliveries[0]?.attemptCount ?? 0;
    if (counted !== attempts.length) {
      yield `${nameOf(story)} counts ${counted} attempts, and has ${attempts.length} on record`;
    }

    for (const attempt of attempts) {
      const hasArrived = story.arrivals.some((arrival) => arrival.attempt === attempt.number);
      if (!hasArrived && !isExcused(attempt, story.destination, faults)) {
        yield `attempt ${attempt.number} of ${nameOf(story)} was counted, and never arrived`;
      }
    }
  }
}
