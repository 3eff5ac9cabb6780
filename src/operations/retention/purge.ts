import { sql } from "kysely";
import { takeNamedLock } from "../../db/metadata.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import type { Purge, PurgeFilter } from "../../model/purge.ts";
import { auditBulk } from "../access/audit-log.ts";
import { findLanesToLock } from "../deliveries/cancel.ts";
import { matchingEvents } from "../deliveries/events.ts";
import { deleteUnusedChanges } from "../destinations/changes.ts";
import { dequeue, findQueueRows } from "../queue/queue.ts";
import { lanesOfLeased, recallLeasesAhead } from "../queue/recall-leases.ts";
import { waitForLanes } from "../queue/wait-for-lanes.ts";
import { BATCH, deleteEventsWithoutDeliveries, deleteHistory, limitToBatch } from "./erase.ts";

/**
 * The next batch of matching events that existed at `startedAt`, newest first. Erasing the oldest
 * delivery of an ordering group would unblock the next, which might be sent before it is erased
 * too.
 */
export async function findPurgeable(
  tx: Transaction,
  { eventId, ...filter }: PurgeFilter,
  startedAt: number,
  before: string,
  limit = BATCH,
): Promise<string[]> {
  const rows = await tx.db
    .selectFrom("events")
    .select(["id", "size", "deliveries"])
    .where(matchingEvents(tx, filter))
    .where((eb) => eb.and({ id: eventId }))
    .where("createdAt", "<=", startedAt)
    .$if(before !== "", (query) => query.where("id", "<", before))
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
  return limitToBatch(rows, limit).map(({ id }) => id);
}

/** What purging these events would erase. */
export async function previewPurge(tx: Transaction, ids: string[], includeUndelivered: boolean) {
  return (await planPurge(tx, ids, includeUndelivered)).purge;
}

/** Erases events with their deliveries and attempts. A request in flight is not recalled. */
export async function purgeEvents(
  tx: Transaction,
  ids: string[],
  includeUndelivered: boolean,
): Promise<Purge> {
  await waitForLanes(tx, await findLanesToLock(tx, "eventId", ids));
  await takeNamedLock(tx, "erasure");
  // Read again: until the lock above was taken, an event could gain a delivery.
  await tx.dialect.lockLanes(await findLanesToLock(tx, "eventId", ids), []);

  const { eventIds, deliveryIds, purge } = await planPurge(tx, ids, includeUndelivered);
  await eraseDeliveries(tx, deliveryIds);
  await deleteEventsWithoutDeliveries(tx, eventIds);
  return purge;
}

/** Purges the first batch of a caller's purge, and logs the whole of it. */
export async function startPurging(
  tx: Transaction,
  ids: string[],
  includeUndelivered: boolean,
  filter: PurgeFilter,
): Promise<Purge> {
  const changes = changesBetween(null, { filter, includeUndelivered });
  await auditBulk(tx, { action: "event.purge", resourceId: null, changes }, filter.tenant);
  return purgeEvents(tx, ids, includeUndelivered);
}

/** The caller must hold the lock `erasure` and the deliveries' lanes. Returns their events' ids. */
export async function eraseDeliveries(tx: Transaction, deliveryIds: string[]): Promise<string[]> {
  const { db, dialect } = tx;
  const queued = await findQueueRows(tx, deliveryIds);
  await recallLeasesAhead(tx, lanesOfLeased(queued));
  await dequeue(tx, queued);
  tx.effects.laneIds.push(...new Set(queued.map(({ laneId }) => laneId)));

  const deleted = await db
    .deleteFrom("deliveries")
    .where(dialect.inList("id", deliveryIds))
    .returning(["destinationId", "eventId"])
    .execute();
  await deleteHistory(tx, deliveryIds);
  await deleteUnusedChanges(
    tx,
    deleted.map(({ destinationId }) => destinationId),
  );
  return deleted.map(({ eventId }) => eventId);
}

async function planPurge({ db, dialect }: Transaction, ids: string[], includeUndelivered: boolean) {
  const events = await db
    .selectFrom("events")
    .select(["id", "size"])
    .where(dialect.inList("id", ids))
    .execute();
  const deliveries = await db
    .selectFrom("deliveries")
    .select([
      "id",
      "eventId",
      sql<number>`cast(status in ('pending', 'dead') as integer)`.as("undelivered"),
    ])
    .where(dialect.inList("eventId", ids))
    .execute();

  const undelivered = deliveries.filter((delivery) => delivery.undelivered && !includeUndelivered);
  const kept = new Set(undelivered.map(({ eventId }) => eventId));
  const purged = events.filter(({ id }) => !kept.has(id));
  const deliveryIds = deliveries.filter(({ eventId }) => !kept.has(eventId)).map(({ id }) => id);

  const bytes = purged.reduce((sum, { size }) => sum + size, 0);
  return {
    eventIds: purged.map(({ id }) => id),
    deliveryIds,
    purge: { events: purged.length, deliveries: deliveryIds.length, bytes, kept: kept.size },
  };
}
