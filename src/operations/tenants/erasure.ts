import { sql } from "kysely";
import type { ErasureRow } from "../../db/rows/bulk-work.ts";
import type { Transaction } from "../../db/transaction.ts";
import { audit } from "../access/audit-log.ts";
import { lockTenant } from "../access/tenant-use.ts";
import { type Batch, STAGES } from "./erasure-stages.ts";
import { noSuchTenant } from "./tenants.ts";

// An erasure goes through the stages in order. Each step erases one batch and stores its place in
// one transaction, so any process can take the next, also after a crash.

/**
 * Accepting takes no lock on its tenant, so a transaction that began before the erasure can still
 * add events. The second stage waits this long for those.
 */
const SETTLING_MS = 2000;

export interface ErasureStep extends Pick<ErasureRow, "stage" | "cursor">, Batch {
  tenant: string;
  /** Whether this step ends the erasure, which has left free space in the database. */
  isLast: boolean;
}

/** From this commit on, nothing can be sent or created for the tenant. Repeating it does nothing. */
export async function beginErasure(tx: Transaction, name: string): Promise<void> {
  const { db, now } = tx;
  const tenant = await lockTenant(tx, name);
  if (!tenant) throw noSuchTenant(name);
  if (tenant.isErasing) return;

  await db.updateTable("tenants").set({ isErasing: 1 }).where("name", "=", name).execute();
  await db
    .insertInto("tenantErasures")
    .values({
      id: name,
      stage: STAGES[0].name,
      cursor: "",
      nextStepAt: now,
      failures: 0,
      createdAt: now,
    })
    .execute();
  await audit(tx, { action: "tenant.delete", resourceId: name, tenant: name });
}

/** Finds the next batch. It can be slow, so it is apart from the write. Null once all is erased. */
export async function planErasureStep(
  tx: Transaction,
  tenant: string,
): Promise<ErasureStep | null> {
  const erasure = await tx.db
    .selectFrom("tenantErasures")
    .select(["stage", "cursor"])
    .where("id", "=", tenant)
    .executeTakeFirst();
  if (!erasure) return null;

  const { stage, following } = stageNamed(erasure.stage);
  const batch = await stage.find(tx, tenant, erasure.cursor);
  return { tenant, ...erasure, ...batch, isLast: batch.next === null && !following };
}

export async function runErasureStep(tx: Transaction, step: ErasureStep): Promise<void> {
  const { db, now } = tx;
  const { tenant, ids, next } = step;
  const update = db.updateTable("tenantErasures").where("id", "=", tenant);
  const erasure = await update.set({ failures: sql`failures` }).returningAll().executeTakeFirst();
  // Another process has taken this step.
  if (erasure?.stage !== step.stage || erasure.cursor !== step.cursor) return;

  const { stage, following } = stageNamed(step.stage);
  if (ids.length > 0) await stage.erase(tx, ids, tenant);

  const succeeded = { failures: 0, error: null };
  if (next !== null) {
    await update.set({ ...succeeded, cursor: next, nextStepAt: now }).execute();
  } else if (following) {
    const nextStepAt = Math.max(now, erasure.createdAt + SETTLING_MS);
    await update.set({ ...succeeded, stage: following.name, cursor: "", nextStepAt }).execute();
  } else {
    await db.deleteFrom("tenantErasures").where("id", "=", tenant).execute();
    await db.deleteFrom("tenants").where("name", "=", tenant).execute();
  }
}

/** A stage that this version does not know starts the erasure again, which does no harm. */
function stageNamed(name: string) {
  const index = Math.max(
    0,
    STAGES.findIndex((stage) => stage.name === name),
  );
  return { stage: STAGES[index] ?? STAGES[0], following: STAGES[index + 1] };
}
