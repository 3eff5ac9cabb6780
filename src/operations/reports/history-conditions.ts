import { type Expression, expressionBuilder, type SqlBool, sql } from "kysely";
import { hasChannel } from "../../db/channels.ts";
import type { Tables } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { idCeiling, idFloor } from "../../model/ids.ts";
import type {
  AttemptListingFilter,
  DeliveryListingFilter,
  HistoryFilter,
  Progress,
} from "../../model/listing.ts";
import { visible } from "../access/confinement.ts";
import { eventIdWithin } from "../deliveries/filters.ts";

type Condition = Expression<SqlBool>;

const eb = expressionBuilder<Tables, "deliveries" | "attempts" | "events">();

/** How far ahead of its deliveries' ids an event's id may be, if two processes made them. */
const ID_SKEW_MS = 60_000;

export const PROGRESS = sql<Progress>`
  case when deliveries.status <> 'pending' then deliveries.status
    when deliveries.attempt_count = 0 then 'untried' else 'retrying' end`;

const OUTCOME = sql<Progress>`
  case when attempts.status_code between 200 and 299 then 'succeeded' else 'dead' end`;

/** The events that were sent through the API. */
export function eventsMatching(tx: Transaction, filter: HistoryFilter): Condition {
  const { tenant, eventTypes, channel } = filter;
  const conditions = [visible(tx, "events"), eb("events.tenant", "=", tenant)];
  conditions.push(eb("source", "=", sql.lit("api")), ...eventIdWithin("events.id", filter));
  if (eventTypes) conditions.push(tx.dialect.inList("events.type", eventTypes));
  if (channel) conditions.push(hasChannel(channel));
  return eb.and(conditions);
}

export function deliveriesMatching(tx: Transaction, filter: DeliveryListingFilter): Condition {
  const { tenant, eventId, destinationId, eventTypes, channel, progress, since } = filter;
  const conditions = [visible(tx, "deliveries"), ...eventIdWithin("deliveries.eventId", filter)];

  // `|| ''` keeps the planner on the narrowest index: by event, or else by destination.
  conditions.push(sql`deliveries.tenant || '' = ${tenant}`);
  if (eventId) conditions.push(eb("deliveries.eventId", "=", eventId));
  if (destinationId) {
    const column = eventId ? sql`destination_id || ''` : sql`destination_id`;
    conditions.push(eb(column, "=", destinationId));
  }
  if (eventTypes) conditions.push(eb(sql`event_type || ''`, "in", eventTypes));
  if (progress) conditions.push(eb(PROGRESS, "=", progress));
  if (since) {
    conditions.push(eb("deliveries.id", ">=", idFloor("dlv", Date.parse(since) - ID_SKEW_MS)));
  }
  if (channel) {
    conditions.push(sql`
      (select 1 from events where events.id = deliveries.event_id and ${hasChannel(channel)})
      is not null`);
  }
  return eb.and(conditions);
}

export function attemptsMatching(tx: Transaction, filter: AttemptListingFilter): Condition {
  const { outcome, statusClass, since, until, ...ofDeliveries } = filter;
  const conditions = [deliveriesMatching(tx, ofDeliveries)];

  if (outcome) conditions.push(eb(OUTCOME, "=", outcome));
  if (statusClass !== undefined) {
    conditions.push(sql`coalesce(attempts.status_code, 0) / 100 * 100 = ${sql.lit(statusClass)}`);
  }
  if (since) conditions.push(eb("startedAt", ">=", Date.parse(since)));
  if (until) {
    conditions.push(eb("startedAt", "<", Date.parse(until)));
    conditions.push(eb("deliveries.id", "<", idCeiling("dlv", Date.parse(until))));
  }
  return eb.and(conditions);
}
