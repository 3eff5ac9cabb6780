import { isDeepStrictEqual } from "node:util";
import type { Transaction } from "../../db/transaction.ts";
import type { Status } from "../../model/status.ts";
import { listRunningProcesses, RUNNING_FOR_MS } from "../access/running-processes.ts";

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

const FLAGS = ["--destination-defaults", "--tenant-defaults"] as const;

export async function announceProcess(tx: Transaction, { id, label, defaults }: RunningProcess) {
  const { db, now, cipher } = tx;
  const keys = { keyId: cipher.idOf("current"), previousKeyId: cipher.idOf("previous") };
  await db
    .deleteFrom("processes")
    .where("seenAt", "<", now - RUNNING_FOR_MS)
    .execute();
  await db
    .insertInto("processes")
    .values({ id, label, defaults: JSON.stringify(defaults), seenAt: now, ...keys })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ seenAt: now }))
    .execute();
  return findMismatchedDefaults(tx);
}

export async function removeProcess({ db }: Transaction, id: string): Promise<void> {
  await db.deleteFrom("processes").where("id", "=", id).execute();
}

export async function findMismatchedDefaults(tx: Transaction): Promise<Mismatch[]> {
  if (tx.principal.tenant !== null) return [];

  const rows = await listRunningProcesses(tx);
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
