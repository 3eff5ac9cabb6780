import { type Expression, expressionBuilder, type SqlBool, sql } from "kysely";
import type { Tables } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { BulkFilter, Cause } from "../../model/delivery.ts";
import { idCeiling, idFloor } from "../../model/ids.ts";
import type { ReplayFilter } from "../../model/replay.ts";
import { visible } from "../access/confinement.ts";

type Condition = Expression<SqlBool>;
type Filter = BulkFilter & Pick<ReplayFilter, "acceptedSince" | "acceptedUntil">;

const eb = expressionBuilder<Tables, "deliveries">();
const TIME = sql<number>`coalesce(deliveries.finished_at, deliveries.created_at)`;

/**
 * The condition for visible deliveries that match. Literals let the planner use partial indexes.
 */
export function matching(tx: Transaction, filter: Filter): Condition {
  const { acceptedSince, acceptedUntil, ...others } = filter;
  const { ids, status, lastStatusCode, since, until, eventId, ...equal } = others;
  const conditions: Condition[] = [
    visible(tx, "deliveries"),
    eb.and({ ...equal, "deliveries.eventId": eventId }),
    ...eventIdWithin("deliveries.eventId", { since: acceptedSince, until: acceptedUntil }),
  ];

  if (ids) conditions.push(tx.dialect.inList("deliveries.id", ids));
  if (status) conditions.push(eb("status", "=", sql.lit(status)));
  if (lastStatusCode !== undefined) conditions.push(answeredWith(lastStatusCode));
  if (since) conditions.push(eb(TIME, ">=", Date.parse(since)));
  if (until) {
    conditions.push(eb(TIME, "<", Date.parse(until)));
    conditions.push(eb("id", "<", idCeiling("dlv", Date.parse(until))));
  }
  return eb.and(conditions);
}

/** An event's id begins with the time at which it was accepted. */
export function eventIdWithin(
  column: "events.id" | "deliveries.eventId",
  { since, until }: { since?: string; until?: string },
): Condition[] {
  const conditions: Condition[] = [];
  if (since) conditions.push(eb(sql.ref(column), ">=", idFloor("evt", Date.parse(since))));
  if (until) conditions.push(eb(sql.ref(column), "<", idFloor("evt", Date.parse(until))));
  return conditions;
}

function answeredWith(code: number | "none" | null): Condition {
  if (code === null || code === "none") return eb("lastStatusCode", "is", null);

  const equal = eb("lastStatusCode", "=", code);
  return code === 200 ? equal : equal.and("lastStatusCode", "<>", sql.lit(200));
}

/** The deliveries that a bulk action covers: those that matched its filter when it began. */
export interface Selection {
  filter: Filter;
  startedAt: number;
}

/** Dead letters by cause, the commonest first. */
export async function summariseDeadLetters(tx: Transaction, filter: BulkFilter): Promise<Cause[]> {
  if (filter.status && filter.status !== "dead") return [];

  return tx.db
    .selectFrom("deliveries")
    .select(["destinationId", "reason", "lastStatusCode"])
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where(matching(tx, { ...filter, status: "dead" }))
    .groupBy(["destinationId", "reason", "lastStatusCode"])
    .orderBy("count", "desc")
    .orderBy("destinationId")
    .$narrowType<Pick<Cause, "reason">>()
    .execute();
}

export async function countMatches(
  tx: Transaction,
  filter: Filter,
): Promise<Selection & { total: number }> {
  const selection = { filter, startedAt: tx.now };
  const { total } = await selectMatches(tx, selection)
    .select((eb) => eb.fn.countAll<number>().as("total"))
    .executeTakeFirstOrThrow();
  return { ...selection, total };
}

/** The next page of matches, oldest first, so that a replay keeps the order of an ordering key. */
export async function nextMatches(
  tx: Transaction,
  selection: Selection,
  after: string,
  limit: number,
): Promise<string[]> {
  const rows = await selectMatches(tx, selection)
    .select("id")
    .where("id", ">", after)
    .orderBy("id")
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

/**
 * The next page of matches, newest first. Cancelling the oldest delivery of an ordering group would
 * unblock the next one, which might be sent before it is cancelled too.
 */
export async function earlierMatches(
  tx: Transaction,
  selection: Selection,
  before: string,
  limit: number,
): Promise<string[]> {
  const rows = await selectMatches(tx, selection)
    .select("id")
    .$if(before !== "", (query) => query.where("id", "<", before))
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

function selectMatches(tx: Transaction, { filter, startedAt }: Selection) {
  return tx.db
    .selectFrom("deliveries")
    .where(matching(tx, filter))
    .where(filter.status === "pending" ? "createdAt" : "finishedAt", "<=", startedAt);
}
