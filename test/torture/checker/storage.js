import { groupBy, nameOf } from "./stories.js";

export function* acknowledgedIsStored({ stories }) {
  for (const story of stories) {
    const { event, deliveries } = story;
    if (event.outcome !== "acknowledged") continue;

    if (deliveries.length === 0) yield `${nameOf(story)} was acknowledged, and has no delivery`;
    else if (event.id && deliveries.every(({ eventId }) => eventId !== event.id)) {
      yield `${nameOf(story)} was acknowledged as ${event.id}, and is stored under another id`;
    }
  }
}

export function* nothingIsInvented({ stories, strays }) {
  for (const { serial, destinationId } of strays) {
    yield `${destinationId} was given event ${serial}, which was never meant for it`;
  }
  for (const story of stories) {
    const { event, deliveries, arrivals } = story;
    if (deliveries.length > 1) yield `${nameOf(story)} is stored ${deliveries.length} times`;
    if (deliveries.length === 0 && arrivals.length > 0) {
      yield `${nameOf(story)} arrived, and has no delivery`;
    }
    if (event.outcome === "rolled-back" && deliveries.length > 0) {
      yield `${nameOf(story)} was rolled back, and has a delivery`;
    }
  }
}

export function* batchesAreWhole({ stories }) {
  const unknown = stories.filter(({ event }) => event.outcome === "unknown");
  for (const [first, batch] of groupBy(unknown, ({ event }) => event.submission)) {
    const stored = batch.filter(({ deliveries }) => deliveries.length > 0).length;
    if (stored > 0 && stored < batch.length) {
      yield `the batch from event ${first} has ${stored} of its ${batch.length} deliveries`;
    }
  }
}
