import { type Expression, expressionBuilder, type SqlBool, sql } from "kysely";
import { decodeChannels } from "../../db/channels.ts";
import { byId, readPage } from "../../db/paging.ts";
import { unpackPayload } from "../../db/stored-payload.ts";
import type { EventRow, Tables } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { notFound } from "../../model/errors.ts";
import type { Event, EventFilter, Payload } from "../../model/event.ts";
import { idCeiling, idFloor } from "../../model/ids.ts";
import type { Page, PageQuery } from "../../model/page.ts";
import { formatTime } from "../../model/time.ts";
import { visible, visibleDeliveryCount } from "../access/confinement.ts";

export async function getEvent(tx: Transaction, id: string): Promise<Event> {
  const row = await selectEvents(tx)
    .where("id", "=", id)
    .where(visible(tx, "events"))
    .executeTakeFirst();
  if (!row) throw notFound("event", id);
  return toEvent(row);
}

export async function getPayload(tx: Transaction, id: string): Promise<Payload> {
  const row = await tx.db
    .selectFrom("events")
    .select(["size", "payload", "contentType", "contentEncoding"])
    .where("id", "=", id)
    .where(visible(tx, "events"))
    .executeTakeFirst();
  if (!row) throw notFound("event", id);

  const { contentType, contentEncoding } = row;
  return { bytes: unpackPayload(row), contentType, contentEncoding };
}

export async function listEvents(
  tx: Transaction,
  filter: EventFilter,
  page: PageQuery,
): Promise<Page<Event>> {
  const query = selectEvents(tx).where(matchingEvents(tx, filter));
  return readPage(query, page, byId("evt"), toEvent);
}

/**
 * The condition for the visible events that match. Literals let the planner use partial indexes.
 */
export function matchingEvents(
  tx: Transaction,
  { since, until, unrouted, ...equal }: EventFilter,
): Expression<SqlBool> {
  const eb = expressionBuilder<Tables, "events">();
  const conditions = [visible(tx, "events"), eb.and(equal)];

  if (unrouted !== undefined) conditions.push(eb("deliveries", unrouted ? "=" : ">", sql.lit(0)));
  if (equal.source && equal.source !== "api") conditions.push(eb("source", "<>", sql.lit("api")));
  if (since) {
    const time = Date.parse(since);
    conditions.push(eb("createdAt", ">=", time), eb("id", ">=", idFloor("evt", time)));
  }
  if (until) {
    const time = Date.parse(until);
    conditions.push(eb("createdAt", "<", time), eb("id", "<", idCeiling("evt", time)));
  }
  return eb.and(conditions);
}

export function selectEvents(tx: Transaction) {
  return tx.db
    .selectFrom("events")
    .select(["id", "tenant", "source", "type", "contentType", "contentEncoding"])
    .select(["orderingKey", "idempotencyKey", "channels", "query", "size", "createdAt"])
    .select(visibleDeliveryCount(tx).as("deliveries"));
}

export function toEvent({
  createdAt,
  channels,
  ...row
}: Omit<EventRow, "payload" | "headers" | "isDirect">): Event {
  return {
    ...row,
    channels: decodeChannels(channels),
    unrouted: row.deliveries === 0,
    createdAt: formatTime(createdAt),
  };
}
