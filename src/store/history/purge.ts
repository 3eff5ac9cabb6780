import { sql } from "kysely";
import type { Purge, PurgeFilter } from "../../model/purge.ts";
import { matchingEvents } from "../events.ts";
import { lockMark } from "../marks.ts";
import { lockLanesOfDeliveries } from "../queue/cancel.ts";
import { dequeue } from "../queue/finish.ts";
import { findQueueRows } from "../queue/rows.ts";
import type { Session } from "../session.ts";
import { BATCH, deleteAttempts, deleteBareEvents, oneBatch } from "./erase.ts";

/**
 * The next batch of the events that match and were created by `began`. Newest first, or erasing the
 * head of an ordering key would set off the next, which is about to be erased too.
 */
export async function findPurgeable(
  session: Session,
  { eventId, ...filter }: PurgeFilter,
  began: number,
  before: string,
): Promise<string[]> {
  const rows = await session.db
    .selectFrom("events")
    .select(["id", "size", "deliveries"])
    .where(matchingEvents(session, filter))
    .where((eb) => eb.and({ id: eventId }))
    .where("createdAt", "<=", began)
    .$if(before !== "", (query) => query.where("id", "<", before))
    .orderBy("id", "desc")
    .limit(BATCH)
    .execute();
  return oneBatch(rows).map(({ id }) => id);
}

/** What purging these events would erase. */
export async function weighEvents(session: Session, ids: string[], includeUndelivered: boolean) {
  return (await choose(session, ids, includeUndelivered)).purge;
}

/** Erases events with their deliveries and attempts. A request in flight is not recalled. */
export async function purgeEvents(
  session: Session,
  ids: string[],
  includeUndelivered: boolean,
): Promise<Purge> {
  const { db, dialect } = session;
  await lockMark(session, "erasure");
  await lockLanesOfDeliveries(session, (await choose(session, ids, true)).deliveryIds);

  const { eventIds, deliveryIds, purge } = await choose(session, ids, includeUndelivered);
  const queued = await findQueueRows(session, deliveryIds);
  await dequeue(session, queued);
  session.news.laneIds.push(...new Set(queued.map(({ laneId }) => laneId)));

  await db.deleteFrom("deliveries").where(dialect.among("id", deliveryIds)).execute();
  await deleteAttempts(session, deliveryIds);
  await deleteBareEvents(session, eventIds);
  return purge;
}

async function choose({ db, dialect }: Session, ids: string[], includeUndelivered: boolean) {
  const events = await db
    .selectFrom("events")
    .select(["id", "size"])
    .where(dialect.among("id", ids))
    .execute();
  const deliveries = await db
    .selectFrom("deliveries")
    .select([
      "id",
      "eventId",
      sql<number>`cast(status in ('pending', 'dead') as integer)`.as("owed"),
    ])
    .where(dialect.among("eventId", ids))
    .execute();

  const owed = deliveries.filter((delivery) => delivery.owed && !includeUndelivered);
  const kept = new Set(owed.map(({ eventId }) => eventId));
  const going = events.filter(({ id }) => !kept.has(id));
  const deliveryIds = deliveries.filter(({ eventId }) => !kept.has(eventId)).map(({ id }) => id);

  const bytes = going.reduce((sum, { size }) => sum + size, 0);
  return {
    eventIds: going.map(({ id }) => id),
    deliveryIds,
    purge: { events: going.length, deliveries: deliveryIds.length, bytes, kept: kept.size },
  };
}
