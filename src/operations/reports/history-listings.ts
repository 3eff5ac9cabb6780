import { sql } from "kysely";
import { type RangeOrder, readRange } from "../../db/ranges.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Attempt, Delivery, DeliveryDetail } from "../../model/delivery.ts";
import type { Event } from "../../model/event.ts";
import type {
  AttemptListingFilter,
  DeliveryListingFilter,
  HistoryFilter,
  Listed,
  Progress,
  Range,
} from "../../model/listing.ts";
import { visible } from "../access/confinement.ts";
import { getDelivery, selectDeliveries, toDelivery } from "../deliveries/deliveries.ts";
import { selectEvents, toEvent } from "../deliveries/events.ts";
import { findDestination, type StoredDestination } from "../destinations/destinations.ts";
import {
  attemptsMatching,
  deliveriesMatching,
  eventsMatching,
  PROGRESS,
} from "./history-conditions.ts";

type AttemptOrder = RangeOrder<{ id: string; number: number; startedAt: number }>;

const BY_DELIVERY: RangeOrder<{ id: string }> = { columns: ["id"], shape: /^dlv_\w+$/ };
const BY_ATTEMPT: AttemptOrder = { columns: ["id", "number"], shape: /^dlv_\w+~\d{1,9}$/ };
const BY_START: AttemptOrder = {
  columns: ["startedAt", "id", "number"],
  shape: /^\d{1,15}~dlv_\w+~\d{1,9}$/,
};

/** The event with this id, or else the newest with this idempotency key. */
export async function findEventOfTenant(
  tx: Transaction,
  tenant: string,
  idOrKey: string,
): Promise<Event | null> {
  for (const column of ["id", "idempotencyKey"] as const) {
    const row = await selectEvents(tx)
      .where(column, "=", idOrKey)
      // `coalesce` keeps the planner off the index by tenant.
      .where(sql<boolean>`coalesce(tenant = ${tenant} and ${visible(tx, "events")}, false)`)
      .orderBy("id", "desc")
      .limit(1)
      .executeTakeFirst();
    if (row) return toEvent(row);
  }
  return null;
}

export function rangeOfEvents(
  tx: Transaction,
  filter: HistoryFilter,
  range: Range,
): Promise<Listed<Event>[]> {
  const query = selectEvents(tx).where(eventsMatching(tx, filter));
  return readRange(query, range, { columns: ["id"], shape: /^evt_\w+$/ }, toEvent);
}

export async function rangeOfDeliveriesWithEvents(
  tx: Transaction,
  filter: DeliveryListingFilter,
  range: Range,
): Promise<Listed<{ delivery: Delivery; event: Event }>[]> {
  const query = selectDeliveries(tx).where(deliveriesMatching(tx, filter));
  const rows = await readRange(query, range, BY_DELIVERY, (row) => ({ delivery: toDelivery(row) }));
  return withEvents(tx, rows);
}

/** Leaves out the deliveries whose destination has been deleted. */
export async function rangeOfDeliveriesWithDestinations(
  tx: Transaction,
  filter: DeliveryListingFilter,
  range: Range,
): Promise<Listed<{ delivery: Delivery; destination: StoredDestination }>[]> {
  const query = selectDeliveries(tx)
    .where(deliveriesMatching(tx, filter))
    .where(sql<boolean>`
      (select tenant from destinations where id = deliveries.destination_id) = deliveries.tenant`);

  const listed = [];
  for (const { position, item: delivery } of await readRange(
    query,
    range,
    BY_DELIVERY,
    toDelivery,
  )) {
    const destination = await findDestination(tx, delivery.destinationId);
    if (destination) listed.push({ position, item: { delivery, destination } });
  }
  return listed;
}

/** One event's attempts are in the order of time. No index has that order for a destination's. */
export async function rangeOfAttempts(
  tx: Transaction,
  filter: AttemptListingFilter,
  range: Range,
): Promise<Listed<{ delivery: DeliveryDetail; attempt: Attempt; event: Event }>[]> {
  const query = tx.db
    .selectFrom("deliveries")
    .innerJoin("attempts", "attempts.deliveryId", "deliveries.id")
    .select(["id", "number", "startedAt"])
    .where(attemptsMatching(tx, filter));
  const rows = await readRange(query, range, filter.eventId ? BY_START : BY_ATTEMPT, (row) => row);

  const deliveries = new Map<string, DeliveryDetail>();
  const listed = [];
  for (const { position, item } of rows) {
    const delivery = deliveries.get(item.id) ?? (await getDelivery(tx, item.id));
    deliveries.set(item.id, delivery);
    const attempt = delivery.attempts.find(({ number }) => number === item.number);
    if (attempt) listed.push({ position, item: { delivery, attempt } });
  }
  return withEvents(tx, listed);
}

export async function countByProgress(
  tx: Transaction,
  filter: DeliveryListingFilter,
): Promise<Record<Progress, number>> {
  const rows = await tx.db
    .selectFrom("deliveries")
    .select((eb) => [PROGRESS.as("progress"), eb.fn.countAll<number>().as("count")])
    .where(deliveriesMatching(tx, filter))
    .groupBy("progress")
    .execute();

  const counts = { untried: 0, retrying: 0, succeeded: 0, dead: 0, cancelled: 0 };
  for (const { progress, count } of rows) counts[progress] = count;
  return counts;
}

/** A principal that may see a delivery may see its event. */
async function withEvents<Item extends { delivery: Delivery }>(
  tx: Transaction,
  rows: Listed<Item>[],
): Promise<Listed<Item & { event: Event }>[]> {
  const ids = rows.map(({ item }) => item.delivery.eventId);
  const found = await selectEvents(tx).where(tx.dialect.inList("id", ids)).execute();
  const events = new Map(found.map((row) => [row.id, toEvent(row)]));

  return rows.flatMap(({ position, item }) => {
    const event = events.get(item.delivery.eventId);
    return event ? [{ position, item: { ...item, event } }] : [];
  });
}
