import type { BulkFilter, Cause } from "../model/delivery.ts";
import { matching } from "./delivery-filter.ts";
import type { Session } from "./session.ts";

/** The deliveries that a bulk action covers: those that matched its filter when it began. */
export interface Selection {
  filter: BulkFilter;
  began: number;
}

/** Dead letters by cause, the commonest first. */
export async function summariseDeadLetters(session: Session, filter: BulkFilter): Promise<Cause[]> {
  if (filter.status && filter.status !== "dead") return [];

  return session.db
    .selectFrom("deliveries")
    .select(["destinationId", "reason", "lastStatusCode"])
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where(matching(session, { ...filter, status: "dead" }))
    .groupBy(["destinationId", "reason", "lastStatusCode"])
    .orderBy("count", "desc")
    .orderBy("destinationId")
    .$narrowType<Pick<Cause, "reason">>()
    .execute();
}

export async function countMatches(
  session: Session,
  filter: BulkFilter,
): Promise<Selection & { total: number }> {
  const selection = { filter, began: session.now };
  const { total } = await selectMatches(session, selection)
    .select((eb) => eb.fn.countAll<number>().as("total"))
    .executeTakeFirstOrThrow();
  return { ...selection, total };
}

/** Oldest first, so that deliveries with an ordering key start again in their order. */
export async function nextMatches(
  session: Session,
  selection: Selection,
  after: string,
  limit: number,
): Promise<string[]> {
  const rows = await selectMatches(session, selection)
    .select("id")
    .where("id", ">", after)
    .orderBy("id")
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

/** Newest first, or cancelling the head of an ordering key would set off the next match. */
export async function earlierMatches(
  session: Session,
  selection: Selection,
  before: string,
  limit: number,
): Promise<string[]> {
  const rows = await selectMatches(session, selection)
    .select("id")
    .$if(before !== "", (query) => query.where("id", "<", before))
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

function selectMatches(session: Session, { filter, began }: Selection) {
  return session.db
    .selectFrom("deliveries")
    .where(matching(session, filter))
    .where(filter.status === "pending" ? "createdAt" : "finishedAt", "<=", began);
}
