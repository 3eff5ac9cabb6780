import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import type { ListedEvent } from "../../model/event.ts";
import { previewOf } from "../../model/payload-search.ts";
import { visible } from "../access/confinement.ts";
import { firstStepOf, readable, readSmallPayloads } from "./event-search.ts";
import { selectEvents, toEvent } from "./events.ts";

type Outcomes = NonNullable<ListedEvent["outcomes"]>;

/** Those of the events that are visible, newest first, each with its deliveries counted. */
export async function readEventsWithOutcomes(
  tx: Transaction,
  ids: string[],
): Promise<ListedEvent[]> {
  // `coalesce` keeps the planner on the ids, and off the indexes by tenant.
  const rows = await selectEvents(tx)
    .where(tx.dialect.inList("id", ids))
    .where(sql<boolean>`coalesce(${visible(tx, "events")}, false)`)
    .execute();
  const counts = await tx.db
    .selectFrom("deliveries")
    .select((eb) => ["eventId", "status", eb.fn.countAll<number>().as("count")] as const)
    .where(tx.dialect.inList("eventId", ids))
    .where(sql<boolean>`coalesce(${visible(tx, "deliveries")}, false)`)
    .groupBy(["eventId", "status"])
    .execute();

  const outcomes = new Map(ids.map((id) => [id, noOutcomes()]));
  for (const { eventId, status, count } of counts) {
    const ofEvent = outcomes.get(eventId);
    if (ofEvent) ofEvent[status] = count;
  }
  return rows
    .map((row) => ({ ...toEvent(row), outcomes: outcomes.get(row.id) }))
    .sort((a, b) => (a.id < b.id ? 1 : -1));
}

function noOutcomes(): Outcomes {
  return { succeeded: 0, pending: 0, dead: 0, cancelled: 0 };
}

/** Decompressing for previews stops after this much, so that a step stays short. */
const MAX_BYTES_PER_STEP = 256 * 1024;

/**
 * The previews of as many of the first events as fit in one step, and at least one. The caller must
 * have checked that its principal may see the events.
 */
export async function previewPayloads(
  tx: Transaction,
  events: { id: string; size: number }[],
): Promise<[id: string, preview: string | null][]> {
  const ids = firstStepOf(events);
  const payloads = await readSmallPayloads(tx, ids);
  const previews: [string, string | null][] = [];
  let bytes = 0;

  for (const id of ids) {
    if (bytes >= MAX_BYTES_PER_STEP) break;
    const stored = payloads.get(id);
    const payload = stored && readable(stored);
    previews.push([id, stored && payload ? previewOf(payload, stored.contentType) : null]);
    bytes += payload === null ? MAX_BYTES_PER_STEP : (payload?.length ?? 0);
  }
  return previews;
}
