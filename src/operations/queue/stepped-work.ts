import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";

// Bulk replays, jobs and erasures advance in steps, which any process may take. This schedules them.

export type SteppedTable = "bulkReplays" | "bulkJobs" | "tenantErasures";

export interface StepFailure {
  message: string;
  durationMs: number;
}

/** A cancelled replay still has steps, which release what it had selected. */
const HAS_STEPS = {
  bulkReplays: sql<boolean>`phase <> 'ended'`,
  bulkJobs: sql<boolean>`status = 'running'`,
  tenantErasures: sql<boolean>`1 = 1`,
};

/** The database's own words may name its tables or other tenants' data. */
const ERROR_FOR_TENANTS = "The gateway cannot continue it just now. The operator can see why.";

const FIRST_WAIT_MS = 1000;
const MAX_WAIT_MS = 60_000;

/** A step that fails slowly waits this many times as long, so the others get most of the time. */
const SLOW_FAILURE_FACTOR = 10;

/** A step's stored error, as the transaction's principal may read it. */
export function visibleError({ principal }: Transaction, error: string | null): string | null {
  return error !== null && principal.tenant !== null ? ERROR_FOR_TENANTS : error;
}

/** The running replay, job or erasure whose step is due first. */
export async function nextDueStep({ db, now }: Transaction, table: SteppedTable) {
  const row = await db
    .selectFrom(table)
    .select(["id", "nextStepAt"])
    .where(HAS_STEPS[table])
    .orderBy("nextStepAt")
    .limit(1)
    .executeTakeFirst();
  return row ? { id: row.id, dueInMs: row.nextStepAt - now } : null;
}

/** Records why a step failed, and delays the next try. Returns the number of failures in a row. */
export async function postponeStep(
  { db, now }: Transaction,
  table: SteppedTable,
  id: string,
  { message, durationMs }: StepFailure,
): Promise<number> {
  const update = db.updateTable(table).where("id", "=", id);
  const row = await update
    .set({ failures: sql`failures + 1`, error: message })
    .where(HAS_STEPS[table])
    .returning("failures")
    .executeTakeFirst();
  if (!row) return 0;

  const backoffMs = Math.min(FIRST_WAIT_MS * 2 ** (row.failures - 1), MAX_WAIT_MS);
  const waitMs = Math.max(backoffMs, Math.round(durationMs * SLOW_FAILURE_FACTOR));
  await update.set({ nextStepAt: now + waitMs }).execute();
  return row.failures;
}
