import { sql } from "kysely";
import type { z } from "zod";
import { notFound } from "../model/errors.ts";
import type { Event, eventQuery, Payload } from "../model/event.ts";
import type { Page } from "../model/page.ts";
import { formatTime } from "../model/time.ts";
import { checkedCursor, toPage } from "./paging.ts";
import type { Session } from "./session.ts";
import type { EventRow } from "./tables.ts";

export async function getEvent(session: Session, id: string): Promise<Event> {
  const row = await selectEvents(session).where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("event", id);
  return toEvent(row);
}

export async function getPayload({ db }: Session, id: string): Promise<Payload> {
  const row = await db
    .selectFrom("events")
    .select(["payload as bytes", "contentType", "contentEncoding"])
    .where("id", "=", id)
    .executeTakeFirst();
  if (!row) throw notFound("event", id);
  return row;
}

export async function listEvents(
  session: Session,
  { limit, cursor, since, until, unrouted, ...equal }: z.output<typeof eventQuery>,
): Promise<Page<Event>> {
  let query = selectEvents(session).where((eb) => eb.and(equal));
  // A literal, because only then does the partial index apply.
  if (unrouted !== undefined) query = query.where("deliveries", unrouted ? "=" : ">", sql.lit(0));
  if (since) query = query.where("createdAt", ">=", Date.parse(since));
  if (until) query = query.where("createdAt", "<", Date.parse(until));
  if (cursor) query = query.where("id", "<", checkedCursor(cursor, /^evt_\w+$/));

  const rows = await query
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(rows, limit, (row) => row.id, toEvent);
}

function selectEvents({ db }: Session) {
  return db
    .selectFrom("events")
    .select(["id", "tenant", "source", "type", "contentType", "contentEncoding"])
    .select(["orderingKey", "idempotencyKey", "size", "deliveries", "createdAt"]);
}

function toEvent({ createdAt, ...row }: Omit<EventRow, "payload">): Event {
  return { ...row, unrouted: row.deliveries === 0, createdAt: formatTime(createdAt) };
}
