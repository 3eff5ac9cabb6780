import { decodeChannels } from "../../db/channels.ts";
import type { LaneStatus } from "../../db/rows/destinations.ts";
import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import type { NewEvent } from "../../model/event.ts";
import { topicsOfEvent } from "../../model/topics.ts";

/** A destination that an event goes to. */
export interface Route {
  destinationId: string;
  laneId: number;
  tenant: string;
  apiOnly: 0 | 1;
  status: LaneStatus;
  channels: string | null;
  filter: string | null;
}

/** The destinations that subscribe to an event. Their filters have yet to be applied. */
export type Router = (event: NewEvent) => Route[];

const ROUTE = `
  destinations.id as destination_id, destinations.lane_id, tenant, api_only, status, channels,
  destinations.filter`;

const ROUTES_BY_ID = `
  select ${ROUTE} from destinations
  join destination_lanes on destination_lanes.id = destinations.lane_id
  where destinations.id = any($1)`;

const ROUTES_BY_TOPIC = `
  select topic, ${ROUTE} from subscriptions
  join destinations on destinations.lane_id = subscriptions.lane_id
  join destination_lanes on destination_lanes.id = subscriptions.lane_id
  where topic = any($1)`;

/**
 * Reads every destination that any of `events` could go to, and returns a function to match them.
 */
export async function loadRouter(tx: Transaction, events: NewEvent[]): Promise<Router> {
  const ids = events.flatMap(({ destinationId }) =>
    destinationId === null ? [] : [destinationId],
  );
  const kinds = new Map(
    events.filter((event) => event.destinationId === null).map((event) => [kindOf(event), event]),
  );
  const topics = new Map([...kinds].map(([kind, event]) => [kind, topicsOfEvent(event)]));
  const [named, subscribed] = await Promise.all([
    findRoutes(tx, ids),
    findByTopics(tx, [...topics.values()].flat()),
  ]);

  const routesByKind = new Map<string, Route[]>();
  for (const [kind, itsTopics] of topics) {
    const routes = itsTopics.flatMap((topic) => subscribed.get(topic) ?? []);
    routesByKind.set(kind, [...new Map(routes.map((route) => [route.laneId, route])).values()]);
  }

  return (event) => {
    if (event.destinationId === null) {
      return routesByKind.get(kindOf(event))?.filter((route) => sharesChannel(route, event)) ?? [];
    }

    const route = named.get(event.destinationId);
    if (route?.tenant !== event.tenant) throw notInTenant(event.destinationId, event.tenant);
    return [{ ...route, filter: null }];
  };
}

function sharesChannel(route: Route, { channels = [] }: NewEvent): boolean {
  if (route.channels === null) return true;
  return decodeChannels(route.channels).some((name) => channels.includes(name));
}

/** Events of one kind have the same routes. Only the tenant, which is last, can contain a space. */
function kindOf({ source, type, tenant }: NewEvent): string {
  return `${source} ${type} ${tenant}`;
}

export function notInTenant(destinationId: string, tenant: string): ReknockError {
  return new ReknockError(
    "not_found",
    `Tenant ${quote(tenant)} has no destination ${quote(destinationId)}. ` +
      "Check the id, and that the event and the destination have the same tenant.",
  );
}

export async function findRoutes(
  { dialect }: Transaction,
  ids: string[],
): Promise<Map<string, Route>> {
  const routes = ids.length > 0 ? await dialect.select<Route>(ROUTES_BY_ID, [ids]) : [];
  return new Map(routes.map((route) => [route.destinationId, route]));
}

async function findByTopics(
  { dialect }: Transaction,
  topics: string[],
): Promise<Map<string, Route[]>> {
  const byTopic = new Map(topics.map((topic): [string, Route[]] => [topic, []]));
  if (byTopic.size === 0) return byTopic;

  const routes = await dialect.select<Route & { topic: string }>(ROUTES_BY_TOPIC, [
    [...byTopic.keys()],
  ]);
  for (const route of routes) byTopic.get(route.topic)?.push(route);
  return byTopic;
}
