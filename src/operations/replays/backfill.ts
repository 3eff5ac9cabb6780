import { type Expression, expressionBuilder, type SqlBool, sql } from "kysely";
import { hasChannel } from "../../db/channels.ts";
import type { Tables } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { OPERATOR } from "../../model/principal.ts";
import type { BackfillFilter, Replay } from "../../model/replay.ts";
import { subscriptionOf, TEST_EVENT_TYPE } from "../../model/topics.ts";
import { visible } from "../access/confinement.ts";
import { recordActions } from "../deliveries/actions.ts";
import { HAS_PAYLOAD, matchingEvents } from "../deliveries/events.ts";
import { disabledError } from "../destinations/actions.ts";
import {
  findDestination,
  getDestination,
  type StoredDestination,
} from "../destinations/destinations.ts";
import { createDeliveries } from "../ingest/create-deliveries.ts";
import { findRoutes } from "../ingest/routing.ts";
import { orderingGroupOf } from "../queue/ordering-groups.ts";
import { countDeadAtOnce } from "../queue/replay-outcomes.ts";
import { filterEvents } from "./backfill-filter.ts";
import { ITEM_BATCH, type Item } from "./items.ts";

// A backfill sends the stored events that a destination matches and has no delivery of.

/** How many events one step reads at most, however few of them match. */
const MAX_EVENTS_READ = 10_000;

const eb = expressionBuilder<Tables, "events">();

export async function countMissedEvents(tx: Transaction, filter: BackfillFilter): Promise<number> {
  const destination = await getDestination(tx, filter.destinationId);
  if (destination.status === "disabled") throw disabledError(destination.id);

  const { total } = await selectRange(tx, destination, filter)
    .select((eb) => eb.fn.countAll<number>().as("total"))
    .where(isMissedBy(tx, destination))
    .executeTakeFirstOrThrow();
  return total;
}

export async function nextMissedEvents(
  tx: Transaction,
  filter: BackfillFilter,
  startedAt: number,
  cursor: string,
): Promise<{ items: Item[]; cursor: string | null }> {
  const destination = await findDestination(tx, filter.destinationId);
  // A destination that is newer than the backfill has taken the id of a deleted one.
  if (!destination || destination.createdAt > startedAt) return { items: [], cursor: null };

  const end = Math.min(filter.until ? Date.parse(filter.until) : Infinity, startedAt + 1);
  const rest = selectRange(tx, destination, { ...filter, until: new Date(end).toISOString() })
    .select("id")
    .where("id", ">", cursor)
    .orderBy("id");
  const lastRead = await rest.limit(1).offset(MAX_EVENTS_READ).executeTakeFirst();
  const events = await (lastRead ? rest.where("id", "<=", lastRead.id) : rest)
    .select("orderingKey")
    .where(isMissedBy(tx, destination))
    .limit(ITEM_BATCH)
    .execute();

  const { id: destinationId, laneId } = destination;
  const items = events.map(({ id: eventId, orderingKey }) => {
    const orderingGroup = orderingGroupOf(laneId, orderingKey);
    return { eventId, destinationId, deliveryId: null, laneId, orderingGroup };
  });
  return { items, cursor: (events[ITEM_BATCH - 1] ?? lastRead)?.id ?? null };
}

/**
 * Creates a delivery for each item that is still missing, and returns why the others were skipped.
 * The caller holds the lock `erasure`, so no event is deleted or gains a delivery meanwhile.
 */
export async function sendMissedEvents(
  tx: Transaction,
  replayId: string,
  destinationId: string,
  items: Item[],
): Promise<Replay["skippedBy"]> {
  const destination = await findDestination(tx, destinationId);
  const route = (await findRoutes(tx, [destinationId])).get(destinationId);
  if (!destination || !route) return { changed: items.length };

  const missed = await readStillMissed(tx, destination, items);
  // Retention keeps an event until its last delivery goes. One that has gone may have been to this
  // destination, and nothing records that any more.
  const events = missed.filter(({ deliveries, kept }) => kept >= deliveries);

  const routings = await filterEvents(tx, events, route);
  const deliveryIds = await createDeliveries(
    tx,
    routings.map((routing) => ({ ...routing, replayId })),
  );
  const failures = routings.filter((routing) => routing.route.filterFailure).length;
  await countDeadAtOnce(tx, replayId, route.laneId, failures);
  await tx.dialect.update(
    "events",
    "id",
    routings.map(({ event: { id, deliveries } }) => ({ id, deliveries: deliveries + 1 })),
  );
  await recordActions(tx, deliveryIds, { type: "send", replayId });
  return {
    changed: items.length - missed.length,
    expired: missed.length - events.length,
    filtered: events.length - routings.length,
  };
}

async function readStillMissed(tx: Transaction, destination: StoredDestination, items: Item[]) {
  const ids = items.map(({ eventId }) => eventId);
  const kept = sql<number>`(select count(*) from deliveries where event_id = events.id)`;
  const events = await tx.db
    .selectFrom("events")
    .select(["id", "type", "source", "size", "orderingKey", "deliveries", kept.as("kept")])
    .where(tx.dialect.inList("id", ids))
    // `coalesce` keeps the planner on the ids, and off the indexes by tenant and by type.
    .where(sql<boolean>`coalesce(${isMissedBy(tx, destination)}, false)`)
    .execute();
  return events.sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** The events of the time range. A subscriber to `system` gets the alerts of every tenant. */
function selectRange(
  tx: Transaction,
  { tenant, config }: StoredDestination,
  { since, until }: BackfillFilter,
) {
  const isForAllTenants = subscriptionOf(config).sources.includes("system");
  const filter = { since, until, tenant: isForAllTenants ? undefined : tenant };
  // `isMissedBy` applies the confinement. Here it would make the bounded read unbounded.
  return tx.db.selectFrom("events").where(matchingEvents({ ...tx, principal: OPERATOR }, filter));
}

/** The rules of `model/topics.ts`, as a condition on stored events. */
function isMissedBy(tx: Transaction, destination: StoredDestination): Expression<SqlBool> {
  const { sources, eventTypes } = subscriptionOf(destination.config);
  const { channels } = destination.config;
  return eb.and([
    visible(tx, "events"),
    eb("source", "in", sources),
    eb("tenant", "=", destination.tenant).or("source", "=", "system"),
    eb.or(eventTypes.map(hasType)),
    ...(channels ? [eb.or(channels.map(hasChannel))] : []),
    eb("isDirect", "=", 0),
    HAS_PAYLOAD,
    // Events of format 1 do not say that they were for one destination, but tests always are.
    eb("type", "<>", TEST_EVENT_TYPE),
    sql<SqlBool>`(
      select 1 from deliveries
      where event_id = events.id and destination_id || '' = ${destination.id} limit 1) is null`,
  ]);
}

function hasType(pattern: string): Expression<SqlBool> {
  if (!pattern.endsWith("*")) return eb("type", "=", pattern);

  // Not `like`, which ignores case on SQLite and reads `_` as any character.
  const prefix = pattern.slice(0, -1);
  return sql`substr(events.type, 1, ${sql.lit(prefix.length)}) = ${prefix}`;
}
