import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Event, EventQuery } from "../../../client/index.ts";
import { formatTime } from "../../../model/time.ts";
import { POLL_MS, retryUntilAvailable } from "../polling.ts";

// An event gets its time before it is committed, so it can appear behind newer ones. Each poll looks
// back a little for those, and now and then one looks back far, for a commit that stalled.
const LOOK_BACK_MS = 1000;
const FAR_LOOK_BACK_MS = 60_000;
const POLLS_PER_FAR_LOOK = 20;

/** Each event from `since` on, once, oldest first, and then each new one. It never ends. */
export async function* followEvents(
  client: Client,
  filter: Pick<EventQuery, "source" | "tenant">,
  since: string,
): AsyncGenerator<Event> {
  const start = Date.parse(since);
  /** The time of each event that a poll may list again. */
  const seen = new Map<string, number>();
  // These times are the events' own, so this machine's clock does not matter.
  let newest = start;
  let farFrom = start;

  for (let polls = 1; ; polls += 1) {
    const isFar = polls % POLLS_PER_FAR_LOOK === 0;
    const from = isFar ? farFrom : Math.max(start, newest - LOOK_BACK_MS);
    const query = { ...filter, since: formatTime(from) };

    for (const event of await retryUntilAvailable(() => listUnseen(client, query, seen))) {
      const time = Date.parse(event.createdAt);
      seen.set(event.id, time);
      newest = Math.max(newest, time);
      yield event;
    }
    if (isFar) {
      farFrom = Math.max(start, newest - FAR_LOOK_BACK_MS);
      for (const [id, time] of seen) if (time < farFrom) seen.delete(id);
    }
    await sleep(POLL_MS);
  }
}

async function listUnseen(client: Client, query: EventQuery, seen: Map<string, number>) {
  const events: Event[] = [];
  for await (const event of client.events.iterate(query)) {
    if (!seen.has(event.id)) events.push(event);
  }
  return events.reverse();
}
