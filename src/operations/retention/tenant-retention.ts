import type { Transaction } from "../../db/transaction.ts";
import { parseRetention } from "../../model/duration.ts";

// A tenant with a retention of its own has a time at which its history is looked at next. So
// tenants cost nothing between those times, however many there are.

const BATCH = 100;
const MIN_INTERVAL_MS = 250;
const MAX_INTERVAL_MS = 60 * 60_000;

export interface DueTenant {
  name: string;
  retentionMs: number;
}

/** The next tenants whose history was due for a look by `time`. */
export async function findTenantsToExpire({ db }: Transaction, time: number): Promise<DueTenant[]> {
  const rows = await db
    .selectFrom("tenants")
    .select(["name", "retention"])
    .where("retentionDueAt", "<=", time)
    .orderBy("retentionDueAt")
    .limit(BATCH)
    .execute();
  return rows.map(({ name, retention }) => ({
    name,
    retentionMs: parseRetention(retention ?? "forever"),
  }));
}

/** A tenant whose retention was edited after `time` stays due. */
export async function postponeExpiry(
  { dialect }: Transaction,
  tenants: DueTenant[],
  time: number,
): Promise<void> {
  const text =
    "update tenants set retention_due_at = $2 where name = $1 and retention_due_at <= $3";
  for (const { name, retentionMs } of tenants.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const intervalMs = Math.max(MIN_INTERVAL_MS, Math.min(retentionMs / 10, MAX_INTERVAL_MS));
    await dialect.change(text, [name, time + Math.round(intervalMs), time]);
  }
}
