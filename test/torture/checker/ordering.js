import { attemptBehind, groupBy, nameOf } from "./stories.js";

const MAY_ARRIVE_LATE = ["timeout", "interrupted"];

/** An event that was never acknowledged has no place in the order. */
export function* keysStayInOrder({ stories }) {
  const ordered = stories.filter(
    ({ event }) => event.orderingKey && event.outcome === "acknowledged",
  );
  const lines = groupBy(ordered, (it) => `${it.destination.id} ${it.event.orderingKey}`);
  for (const line of lines.values()) yield* overtakingsIn(line);
}

function* overtakingsIn(line) {
  let ahead = { story: null, busyUntil: 0 };

  for (const story of line) {
    if (story.arrivals.some(({ at }) => at < ahead.busyUntil)) {
      yield `${nameOf(story)} arrived before event ${ahead.story.event.serial} was done with`;
    }
    const busyUntil = lastSeen(story);
    if (busyUntil > ahead.busyUntil) ahead = { story, busyUntil };
  }
}

/** The last moment at which the gateway was surely still working on it. */
function lastSeen(story) {
  const times = story.arrivals.map((arrival) => {
    const attempt = attemptBehind(story, arrival);
    if (MAY_ARRIVE_LATE.includes(attempt?.error)) return attempt.startedAt;
    return attempt?.error ? arrival.at : (arrival.answeredAt ?? arrival.at);
  });
  return Math.max(0, ...times);
}
