import { sql } from "kysely";
import type { SourceRow } from "../../db/rows/events.ts";
import type { Transaction } from "../../db/transaction.ts";
import { quote } from "../../model/errors.ts";
import { asClause } from "../../model/sentences.ts";
import type { SourceConfig } from "../../model/source.ts";
import { formatTime } from "../../model/time.ts";
import { hasDestination, REFUSING_STREAK } from "../ingest/source-state.ts";
import { type SystemEvent, sendSystemEvents } from "../ingest/system-events.ts";

/** What one process did with a source's requests since it last stored this. */
export interface SourceOutcomes {
  sourceId: string;
  refused: number;
  lastCause: string | null;
  hasAccepted: boolean;
  /** The refusals that came after the last accepted request. */
  refusedSinceAccepted: number;
  /** Whether an accepted event went to no destination. */
  hasUnrouted: boolean;
}

/** The least time between two `source.refusing` alerts about one source. */
const QUIET_MS = 60_000;
/** An alert is repeated this often, while requests keep meeting the same trouble. */
const REPEAT_MS = 60 * 60_000;

/** Stores the sources' refusals, and alerts on a source that refuses everything or feeds nothing. */
export async function recordSourceOutcomes(tx: Transaction, all: SourceOutcomes[]): Promise<void> {
  const alerts: SystemEvent[] = [];

  // Sorted, so that processes take the rows' locks in the same order.
  for (const outcomes of all.toSorted((a, b) => (a.sourceId < b.sourceId ? -1 : 1))) {
    if (outcomes.hasAccepted) await endStreak(tx, outcomes.sourceId);
    if (outcomes.refused > 0) alerts.push(...(await addRefusals(tx, outcomes)));
    if (outcomes.hasUnrouted) alerts.push(...(await checkRouting(tx, outcomes.sourceId)));
  }
  if (alerts.length > 0) await sendSystemEvents(tx, alerts);
}

/** Writes nothing for a source that has no streak. */
async function endStreak({ db }: Transaction, id: string): Promise<void> {
  await db
    .updateTable("inboundSources")
    .set({ refusalStreak: 0, refusingSince: null })
    .where("id", "=", id)
    .where("refusalStreak", ">", 0)
    .execute();
}

async function addRefusals(
  { db, now }: Transaction,
  { sourceId, refused, refusedSinceAccepted, lastCause }: SourceOutcomes,
): Promise<SystemEvent[]> {
  const update = db.updateTable("inboundSources").where("id", "=", sourceId);
  const source = await update
    .set((eb) => ({
      refusals: eb("refusals", "+", refused),
      refusalStreak: eb("refusalStreak", "+", refusedSinceAccepted),
      lastRefusal: lastCause,
      lastRefusalAt: now,
    }))
    .$if(refusedSinceAccepted > 0, (query) =>
      query.set({ refusingSince: sql<number>`coalesce(refusing_since, ${now})` }),
    )
    .returning(["id", "tenant", "config", "refusalStreak", "refusingSince", "refusingAlertAt"])
    .executeTakeFirst();
  if (!source || source.refusalStreak < REFUSING_STREAK) return [];

  const { refusalStreak: count, refusingSince, refusingAlertAt } = source;
  const isNewStreak = refusingAlertAt < (refusingSince ?? now);
  if (now - refusingAlertAt < (isNewStreak ? QUIET_MS : REPEAT_MS)) return [];

  await update.set({ refusingAlertAt: now }).execute();
  const what = `refused its last ${count.toLocaleString("en")} requests: ${asClause(lastCause ?? "")}`;
  const figures = { count, lastCause, since: formatTime(refusingSince) };
  return [toAlert("source.refusing", source, what, figures)];
}

/** An event whose type no destination wants is unrouted too, but that is no fault of its source. */
async function checkRouting({ db, now }: Transaction, id: string): Promise<SystemEvent[]> {
  const sources = await db
    .updateTable("inboundSources")
    .set({ unroutedAlertAt: now })
    .where("id", "=", id)
    .where("unroutedAlertAt", "<=", now - REPEAT_MS)
    .where((eb) => eb.not(hasDestination()))
    .returning(["id", "tenant", "config"])
    .execute();

  const what = "is receiving events, but no destination subscribes to it";
  return sources.map((source) => toAlert("source.unrouted", source, what, {}));
}

function toAlert(
  type: string,
  { id, tenant, config }: Pick<SourceRow, "id" | "tenant" | "config">,
  what: string,
  figures: object,
): SystemEvent {
  const { name }: SourceConfig = JSON.parse(config);
  const summary = `Source ${quote(name)} (${id}) ${what}.`;
  return { type, tenant, summary, data: { sourceId: id, tenant, name, ...figures } };
}
