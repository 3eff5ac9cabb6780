import { isDeepStrictEqual } from "node:util";
import type { Transaction } from "../../db/transaction.ts";
import type { Status } from "../../model/status.ts";

// Each process applies its own defaults, so processes that disagree treat one destination or tenant
// differently. They list themselves here, so that the status can say so.

type Mismatch = Status["mismatchedDefaults"][number];

/** By flag: the value as it was given, and what it comes to. Only the second is compared. */
export type ProcessDefaults = Record<Mismatch["flag"], { value: string; effect: unknown }>;

export interface RunningProcess {
  id: string;
  label: string;
  defaults: ProcessDefaults;
}

export const HEARTBEAT_MS = 20_000;

/** A process that was killed counts as running for this long. */
const RUNNING_FOR_MS = 3 * HEARTBEAT_MS;

const FLAGS = ["--destination-defaults", "--tenant-defaults"] as const;

export async function announceProcess(tx: Transaction, { id, label, defaults }: RunningProcess) {
  const { db, now } = tx;
  await db
    .deleteFrom("processes")
    .where("seenAt", "<", now - RUNNING_FOR_MS)
    .execute();
  await db
    .insertInto("processes")
    .values({ id, label, defaults: JSON.stringify(defaults), seenAt: now })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ seenAt: now }))
    .execute();
  return findMismatchedDefaults(tx);
}

export async function removeProcess({ db }: Transaction, id: string): Promise<void> {
  await db.deleteFrom("processes").where("id", "=", id).execute();
}

export async function findMismatchedDefaults({
  db,
  now,
  principal,
}: Transaction): Promise<Mismatch[]> {
  if (principal.tenant !== null) return [];

  const rows = await db
    .selectFrom("processes")
    .select(["label", "defaults"])
    .where("seenAt", ">=", now - RUNNING_FOR_MS)
    .orderBy("label")
    .execute();
  const running = rows.map(({ label, defaults }) => ({ label, defaults: JSON.parse(defaults) }));
  return FLAGS.map((flag) => ({ flag, variants: variantsOf(flag, running) })).filter(
    ({ variants }) => variants.length > 1,
  );
}

function variantsOf(
  flag: Mismatch["flag"],
  running: Omit<RunningProcess, "id">[],
): Mismatch["variants"] {
  const variants: { value: string; effect: unknown; processes: string[] }[] = [];
  for (const { label, defaults } of running) {
    const same = variants.find(({ effect }) => isDeepStrictEqual(effect, defaults[flag].effect));
    if (same) same.processes.push(label);
    else variants.push({ ...defaults[flag], processes: [label] });
  }
  return variants.map(({ value, processes }) => ({ value, processes }));
}
