/**
 * Gathers a run's record into stories: all that is known of one event at one destination that
 * subscribes to it. They come in the order of the events. What fits no story is a stray.
 */
export function gatherStories({ destinations, events, deliveries, arrivals }) {
  const bySerial = events.map((event) =>
    destinations
      .filter(({ eventTypes }) => eventTypes.includes(event.type))
      .map((destination) => ({ event, destination, deliveries: [], arrivals: [] })),
  );
  const strays = [];

  function file(items, heading) {
    for (const item of items) {
      const story = bySerial[item.serial]?.find((it) => it.destination.id === item.destinationId);
      (story?.[heading] ?? strays).push(item);
    }
  }

  file(deliveries, "deliveries");
  file(arrivals, "arrivals");
  return { stories: bySerial.flat(), strays };
}

export function nameOf({ event, destination }) {
  return `event ${event.serial} to ${destination.id}`;
}

/** The gateway's own account of the story's attempts. */
export function attemptsOf({ deliveries }) {
  return deliveries[0]?.attempts ?? [];
}

export function attemptBehind(story, arrival) {
  return attemptsOf(story).find(({ number }) => number === arrival.attempt);
}

/** Whether the gateway has the receiver's answer on record. */
export function wasHeard(story, arrival) {
  return arrival.status !== null && attemptBehind(story, arrival)?.statusCode === arrival.status;
}

export function isSuccess(status) {
  return status >= 200 && status < 300;
}

/** The requests that one destination received, each with what the gateway knows of it. */
export function requestsTo(destinationId, stories) {
  return stories
    .filter(({ destination }) => destination.id === destinationId)
    .flatMap((story) =>
      story.arrivals.map((arrival) => ({
        story,
        arrival,
        startedAt: attemptBehind(story, arrival)?.startedAt,
        isHeard: wasHeard(story, arrival),
      })),
    )
    .sort((a, b) => a.arrival.at - b.arrival.at);
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
