import type { Client, Destination, Event } from "../../src/client/index.ts";

export type RecentEvent = Pick<Event, "id" | "type" | "createdAt">;

const MAX_OFFERED = 20;
const MAX_SOURCES_READ = 5;
const READ_PER_SOURCE = 100;

/**
 * The latest events of a destination's sources and types, newest first, whatever its filter says.
 * Its deliveries add those of a type so rare that the latest events have none.
 */
export async function readRecentEvents(api: Client, destination: Destination) {
  const { id, tenant, sources, eventTypes } = destination;
  const eventsOf = (source: string) =>
    api.events.list({
      source,
      tenant: source === "system" ? undefined : tenant,
      limit: READ_PER_SOURCE,
    });
  const [deliveries, ...pages] = await Promise.all([
    api.deliveries.list({ destinationId: id, limit: MAX_OFFERED }),
    ...sources.slice(0, MAX_SOURCES_READ).map(eventsOf),
  ]);

  const events: RecentEvent[] = [
    ...deliveries.data.map((it) => ({ ...it, id: it.eventId, type: it.eventType })),
    ...pages.flatMap(({ data }) => data).filter(({ type }) => hasType(eventTypes, type)),
  ];
  return [...new Map(events.map((event) => [event.id, event])).values()]
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, MAX_OFFERED);
}

function hasType(patterns: string[], type: string): boolean {
  return patterns.some((pattern) =>
    pattern.endsWith("*") ? type.startsWith(pattern.slice(0, -1)) : type === pattern,
  );
}
