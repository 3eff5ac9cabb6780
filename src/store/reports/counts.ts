import { sql } from "kysely";
import { ReknockError } from "../../model/errors.ts";
import type { Counts, Tally } from "../../model/status.ts";
import { formatTime } from "../../model/time.ts";
import { getDestination } from "../destinations.ts";
import type { Session } from "../session.ts";
import type { Tables } from "../tables.ts";

// Each outcome is counted by the minute for its lane, for the whole gateway, and for its tenant's
// portal, so that a chart costs the same however many destinations there are.

export type LaneCount = { laneId: number; minute: number } & Tally;

export interface CountRange {
  since: number | undefined;
  until: number | undefined;
  stepMs: number;
}

export const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const MOST_STEPS = 1500;
const ROWS_PER_STATEMENT = 100;

export async function addCounts({ db, dialect }: Session, counts: LaneCount[]): Promise<void> {
  const laneIds = counts.map(({ laneId }) => laneId);
  const inPortals = await db
    .selectFrom("destinations")
    .select(["laneId", "tenant"])
    .where(dialect.among("laneId", laneIds))
    .where("apiOnly", "=", 1)
    .execute();
  const rows = bySubject(counts, new Map(inPortals.map(({ laneId, tenant }) => [laneId, tenant])));

  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    await db
      .insertInto("counts")
      .values(rows.slice(start, start + ROWS_PER_STATEMENT))
      .onConflict((conflict) =>
        conflict.columns(["subject", "minute"]).doUpdateSet({
          succeeded: sql`counts.succeeded + excluded.succeeded`,
          retried: sql`counts.retried + excluded.retried`,
          dead: sql`counts.dead + excluded.dead`,
        }),
      )
      .execute();
  }
}

/** Of one destination, or of all that the caller can see. */
export async function readCounts(
  session: Session,
  destinationId: string | null,
  range: CountRange,
): Promise<Counts> {
  const { stepMs } = range;
  const until = range.until ?? session.now + 1;
  const since = Math.floor((range.since ?? until - HOUR_MS) / stepMs) * stepMs;
  const steps = Math.max(0, Math.ceil((until - since) / stepMs));
  if (steps > MOST_STEPS) {
    const message = `That is ${steps} steps, and the limit is ${MOST_STEPS}. Use a longer step.`;
    throw new ReknockError("invalid_request", message);
  }

  const rows = await session.db
    .selectFrom("counts")
    .selectAll()
    .where("subject", "=", await subjectOf(session, destinationId))
    .where("minute", ">=", since)
    .where("minute", "<", until)
    .execute();

  const data = Array.from({ length: steps }, (_, step) => ({
    at: formatTime(since + step * stepMs),
    ...noTally(),
  }));
  for (const row of rows)
    addTally(data[Math.floor((row.minute - since) / stepMs)] ?? noTally(), row);
  return { data };
}

export function noTally(): Tally {
  return { succeeded: 0, retried: 0, dead: 0 };
}

function addTally(sum: Tally, { succeeded, retried, dead }: Tally): void {
  sum.succeeded += succeeded;
  sum.retried += retried;
  sum.dead += dead;
}

async function subjectOf(session: Session, destinationId: string | null): Promise<string> {
  if (destinationId !== null)
    return `lane ${(await getDestination(session, destinationId)).laneId}`;
  return session.portal === null ? "all" : `portal ${session.portal}`;
}

/** Sorted, so that workers take the rows' locks in the same order. */
function bySubject(counts: LaneCount[], portals: Map<number, string>): Tables["counts"][] {
  const rows = new Map<string, Tables["counts"]>();
  for (const { laneId, minute, ...tally } of counts) {
    const portal = portals.has(laneId) ? [`portal ${portals.get(laneId)}`] : [];
    for (const subject of ["all", `lane ${laneId}`, ...portal]) {
      const row = rows.get(`${minute} ${subject}`) ?? { subject, minute, ...noTally() };
      addTally(row, tally);
      rows.set(`${minute} ${subject}`, row);
    }
  }
  return [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}
