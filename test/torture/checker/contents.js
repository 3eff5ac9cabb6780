import { nameOf } from "./stories.js";

export function* arrivalsAreFaithful({ stories }) {
  for (const story of stories) {
    const eventId = story.event.id ?? story.deliveries[0]?.eventId;

    for (const { attempt, isIntact, isSigned, webhookId } of story.arrivals) {
      if (isIntact && isSigned && webhookId === eventId) continue;

      const name = `attempt ${attempt} of ${nameOf(story)}`;
      if (!isIntact) yield `${name} had other bytes than were sent`;
      if (!isSigned) yield `${name} had no valid signature`;
      if (webhookId !== eventId) yield `${name} came as ${webhookId}, not ${eventId}`;
    }
  }
}
