import { type Expression, expressionBuilder, type SqlBool, sql } from "kysely";
import type { BulkFilter } from "../model/delivery.ts";
import { idCeiling } from "../model/ids.ts";
import type { Session } from "./session.ts";
import type { Tables } from "./tables.ts";
import { visible } from "./visibility.ts";

type Condition = Expression<SqlBool>;

const eb = expressionBuilder<Tables, "deliveries">();
const TIME = sql<number>`coalesce(deliveries.finished_at, deliveries.created_at)`;

/** The visible deliveries that match. Literals are there for the partial indexes that need them. */
export function matching(session: Session, filter: BulkFilter): Condition {
  const { ids, status, lastStatusCode, since, until, eventId, ...equal } = filter;
  const conditions: Condition[] = [
    visible(session, "deliveries"),
    eb.and({ ...equal, "deliveries.eventId": eventId }),
  ];

  if (ids) conditions.push(session.dialect.among("deliveries.id", ids));
  if (status) conditions.push(eb("status", "=", sql.lit(status)));
  if (lastStatusCode !== undefined) conditions.push(answeredWith(lastStatusCode));
  if (since) conditions.push(eb(TIME, ">=", Date.parse(since)));
  if (until) {
    conditions.push(eb(TIME, "<", Date.parse(until)));
    conditions.push(eb("id", "<", idCeiling("dlv", Date.parse(until))));
  }
  return eb.and(conditions);
}

function answeredWith(code: number | "none" | null): Condition {
  if (code === null || code === "none") return eb("lastStatusCode", "is", null);

  const equal = eb("lastStatusCode", "=", code);
  return code === 200 ? equal : equal.and("lastStatusCode", "<>", sql.lit(200));
}
