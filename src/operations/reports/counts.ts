import { sql } from "kysely";
import type { Tables } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { ReknockError } from "../../model/errors.ts";
import type { Counts, OutcomeCounts } from "../../model/status.ts";
import { formatTime } from "../../model/time.ts";
import { HEARS_ALL_TENANTS } from "../access/confinement.ts";
import { getDestination } from "../destinations/destinations.ts";

// Outcomes are counted by the minute three times: for the lane, for the whole gateway, and for the
// tenant. So a chart's cost does not depend on the number of destinations.

export type LaneCount = { laneId: number; minute: number } & OutcomeCounts;

export interface CountRange {
  since: number | undefined;
  until: number | undefined;
  stepMs: number;
}

export const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const MAX_STEPS = 1500;
const ROWS_PER_STATEMENT = 100;

export async function addCounts({ db, dialect }: Transaction, counts: LaneCount[]): Promise<void> {
  const laneIds = counts.map(({ laneId }) => laneId);
  const destinations = await db
    .selectFrom("destinations")
    .select(["laneId", "tenant", "apiOnly"])
    .where(dialect.inList("laneId", laneIds))
    .where((eb) => eb.not(HEARS_ALL_TENANTS))
    .execute();
  const tenantSubjects = destinations.map(({ laneId, tenant, apiOnly }): [number, string] => {
    const [inPortal, notInPortal] = countSubjectsOf(tenant);
    return [laneId, apiOnly ? inPortal : notInPortal];
  });
  const rows = bySubject(counts, new Map(tenantSubjects));

  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    await db
      .insertInto("outcomeCounts")
      .values(rows.slice(start, start + ROWS_PER_STATEMENT))
      .onConflict((conflict) =>
        conflict.columns(["subject", "minute"]).doUpdateSet({
          succeeded: sql`outcome_counts.succeeded + excluded.succeeded`,
          retried: sql`outcome_counts.retried + excluded.retried`,
          dead: sql`outcome_counts.dead + excluded.dead`,
        }),
      )
      .execute();
  }
}

/** The counts of one destination or, for null, of all that the caller can see. */
export async function readCounts(
  tx: Transaction,
  destinationId: string | null,
  range: CountRange,
): Promise<Counts> {
  const { stepMs } = range;
  const until = range.until ?? tx.now + 1;
  const since = Math.floor((range.since ?? until - HOUR_MS) / stepMs) * stepMs;
  const steps = Math.max(0, Math.ceil((until - since) / stepMs));
  if (steps > MAX_STEPS) {
    const message = `That is ${steps} steps, and the limit is ${MAX_STEPS}. Use a longer step.`;
    throw new ReknockError("invalid_request", message);
  }

  const rows = await tx.db
    .selectFrom("outcomeCounts")
    .selectAll()
    .where("subject", "in", await subjectsOf(tx, destinationId))
    .where("minute", ">=", since)
    .where("minute", "<", until)
    .execute();

  const data = Array.from({ length: steps }, (_, step) => ({
    at: formatTime(since + step * stepMs),
    ...zeroCounts(),
  }));
  for (const row of rows)
    addOutcomes(data[Math.floor((row.minute - since) / stepMs)] ?? zeroCounts(), row);
  return { data };
}

export function zeroCounts(): OutcomeCounts {
  return { succeeded: 0, retried: 0, dead: 0 };
}

function addOutcomes(sum: OutcomeCounts, { succeeded, retried, dead }: OutcomeCounts): void {
  sum.succeeded += succeeded;
  sum.retried += retried;
  sum.dead += dead;
}

/** A tenant's counts are in two parts: what its portal shows, and what only its keys see. */
export function countSubjectsOf(tenant: string): [string, string] {
  return [`portal ${tenant}`, `inbound ${tenant}`];
}

async function subjectsOf(tx: Transaction, destinationId: string | null): Promise<string[]> {
  if (destinationId !== null) return [`lane ${(await getDestination(tx, destinationId)).laneId}`];

  const { role, tenant } = tx.principal;
  if (tenant === null) return ["all"];
  return countSubjectsOf(tenant).slice(0, role === "portal" ? 1 : 2);
}

/** Sorted, so that workers take the rows' locks in the same order. */
function bySubject(
  counts: LaneCount[],
  tenantSubjects: Map<number, string>,
): Tables["outcomeCounts"][] {
  const rows = new Map<string, Tables["outcomeCounts"]>();
  for (const { laneId, minute, ...outcomes } of counts) {
    for (const subject of ["all", `lane ${laneId}`, tenantSubjects.get(laneId) ?? []].flat()) {
      const row = rows.get(`${minute} ${subject}`) ?? { subject, minute, ...zeroCounts() };
      addOutcomes(row, outcomes);
      rows.set(`${minute} ${subject}`, row);
    }
  }
  return [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}
