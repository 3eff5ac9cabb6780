import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import type { SourceState } from "../../model/health.ts";

// A source's state, as SQL. The expressions need an outer query on `inbound_sources`.

/** This many refusals in a row make a source `refusing`. */
export const REFUSING_STREAK = 3;

/** A source that gets no more requests stops being `refusing` after this long. */
const REFUSING_SHOWN_MS = 24 * 60 * 60_000;

/** A topic begins with its source and a space, and "!" is the character after the space. */
export function hasDestination() {
  return sql<boolean>`(
    select 1 from subscriptions
    where topic >= inbound_sources.id || ' ' and topic < inbound_sources.id || '!'
      and (select tenant from destinations where lane_id = subscriptions.lane_id)
        = inbound_sources.tenant
    order by topic limit 1) is not null`;
}

export function sourceState(now: number) {
  return sql<SourceState>`case
    when refusal_streak >= ${REFUSING_STREAK} and last_refusal_at > ${now - REFUSING_SHOWN_MS}
      then 'refusing'
    when ${hasDestination()} then 'healthy'
    else 'unrouted' end`;
}

/** The state of each of these sources that exists. */
export async function readSourceStates(
  { db, dialect, now }: Transaction,
  ids: string[],
): Promise<Map<string, SourceState>> {
  const rows = await db
    .selectFrom("inboundSources")
    .select(["id", sourceState(now).as("state")])
    .where(dialect.inList("id", ids))
    .execute();
  return new Map(rows.map(({ id, state }) => [id, state]));
}
