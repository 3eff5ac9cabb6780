import { type Expression, expressionBuilder, type SqlBool, sql } from "kysely";
import { decodeChannels } from "../../db/channels.ts";
import { byId, readPage } from "../../db/paging.ts";
import type { EventRow } from "../../db/rows/events.ts";
import { PAYLOAD_ERASED, unpackPayload } from "../../db/stored-payload.ts";
import type { Tables } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { notFound, quote, ReknockError, wrongState } from "../../model/errors.ts";
import type { Event, EventFilter, Payload } from "../../model/event.ts";
import { idCeiling, idFloor } from "../../model/ids.ts";
import type { Page, PageQuery } from "../../model/page.ts";
import { formatTime } from "../../model/time.ts";
import { visible, visibleDeliveryCount } from "../access/confinement.ts";

/** The condition for an event whose payload has not been erased. */
export const HAS_PAYLOAD = sql<SqlBool>`
  coalesce(events.payload_expires_at, 1) <> ${sql.lit(PAYLOAD_ERASED)}`;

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
    .select(["size", "payload", "payloadExpiresAt", "contentType", "contentEncoding"])
    .where("id", "=", id)
    .where(visible(tx, "events"))
    .executeTakeFirst();
  if (!row) throw notFound("event", id);
  if (row.payloadExpiresAt === PAYLOAD_ERASED) {
    throw new ReknockError("not_found", `The payload of event ${quote(id)} has been erased.`);
  }

  const { contentType, contentEncoding } = row;
  return { bytes: unpackPayload(row), contentType, contentEncoding };
}

export function assertHasPayload({ id, payloadErased }: Event): void {
  if (!payloadErased) return;
  throw wrongState(`The payload of event ${quote(id)} has been erased. Send a new event instead.`);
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
    .select("payloadExpiresAt")
    .select(visibleDeliveryCount(tx).as("deliveries"));
}

export function toEvent({
  createdAt,
  channels,
  payloadExpiresAt,
  ...row
}: Omit<EventRow, "payload" | "headers" | "isDirect" | "trace">): Event {
  return {
    ...row,
    channels: decodeChannels(channels),
    payloadExpiresAt: formatTime(payloadExpiresAt === PAYLOAD_ERASED ? null : payloadExpiresAt),
    payloadErased: payloadExpiresAt === PAYLOAD_ERASED,
    unrouted: row.deliveries === 0,
    createdAt: formatTime(createdAt),
  };
}
