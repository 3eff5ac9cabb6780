import { quote, ReknockError } from "../../model/errors.ts";
import type { NewEvent } from "../../model/event.ts";
import { topicsOfEvent } from "../../model/topics.ts";
import type { Session } from "../session.ts";
import type { Route } from "./enqueue.ts";

export type Router = (event: NewEvent) => Route[];

/** Reads at once every destination that any of `events` could go to. */
export async function loadRouter(session: Session, events: NewEvent[]): Promise<Router> {
  const ids = events.flatMap(({ destinationId }) =>
    destinationId === null ? [] : [destinationId],
  );
  const topics = events.flatMap((event) => (event.destinationId ? [] : topicsOfEvent(event)));
  const named = await findRoutes(session, ids);
  const subscribed = await findByTopics(session, topics);

  return (event) => {
    if (event.destinationId === null) {
      const routes = topicsOfEvent(event).flatMap((topic) => subscribed.get(topic) ?? []);
      return [...new Map(routes.map((route) => [route.laneId, route])).values()];
    }

    const route = named.get(event.destinationId);
    if (route?.tenant !== event.tenant) throw notInTenant(event.destinationId, event.tenant);
    return [route];
  };
}

export function notInTenant(destinationId: string, tenant: string): ReknockError {
  return new ReknockError(
    "not_found",
    `Tenant ${quote(tenant)} has no destination ${quote(destinationId)}. ` +
      "Check the id, and that the event and the destination have the same tenant.",
  );
}

export async function findRoutes(session: Session, ids: string[]) {
  const query = selectRoutes(session).where(session.dialect.among("destinations.id", ids));
  const routes = ids.length > 0 ? await query.execute() : [];
  return new Map(routes.map((route) => [route.destinationId, route]));
}

async function findByTopics(session: Session, topics: string[]): Promise<Map<string, Route[]>> {
  const byTopic = new Map(topics.map((topic): [string, Route[]] => [topic, []]));
  if (byTopic.size === 0) return byTopic;

  const routes = await selectRoutes(session)
    .innerJoin("subscriptions", "subscriptions.laneId", "destinations.laneId")
    .select("topic")
    .where(session.dialect.among("topic", [...byTopic.keys()]))
    .execute();
  for (const route of routes) byTopic.get(route.topic)?.push(route);
  return byTopic;
}

function selectRoutes({ db }: Session) {
  return db
    .selectFrom("destinations")
    .innerJoin("lanes", "lanes.id", "destinations.laneId")
    .select([
      "destinations.id as destinationId",
      "destinations.laneId",
      "tenant",
      "apiOnly",
      "status",
    ]);
}
