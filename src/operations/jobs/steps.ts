import type { JobRow } from "../../db/rows/bulk-work.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { JobRequest, JobResult } from "../../model/job.ts";
import { addPurges } from "../../model/purge.ts";
import { CANCEL_BATCH, cancelDeliveries } from "../deliveries/cancel.ts";
import { earlierMatches } from "../deliveries/filters.ts";
import { findPurgeable, previewPurge, purgeEvents } from "../retention/purge.ts";
import { lockJob, readJobRow } from "./jobs.ts";

// A job advances in steps. Each handles one batch, counts it and moves the cursor past it in one
// transaction, so any process can take the next, and the counts are exact after a crash.

export interface JobStep {
  jobId: string;
  /** The cursor that the step was planned from. */
  cursor: string;
  /** Events or deliveries, newest first. The step that has none ends the job. */
  ids: string[];
  /** Whether this step ends a purge, which has left free space in the database. */
  shouldShrink: boolean;
}

/** Finds the job's next batch. It can be slow, so it is separate from the step's write. */
export async function planJobStep(tx: Transaction, jobId: string): Promise<JobStep> {
  const { input, cursor, tenant, createdAt: startedAt } = await readJobRow(tx, jobId);
  // A job finds only what the key that started it could see.
  const asOwner: Transaction = { ...tx, principal: { role: "admin", tenant } };
  const request: JobRequest = JSON.parse(input);

  const ids =
    request.kind === "purge"
      ? await findPurgeable(asOwner, request.filter, startedAt, cursor)
      : await earlierMatches(asOwner, { filter: request.filter, startedAt }, cursor, CANCEL_BATCH);
  const shouldShrink = request.kind === "purge" && !request.dryRun && ids.length === 0;
  return { jobId, cursor, ids, shouldShrink };
}

export async function runJobStep(tx: Transaction, { jobId, cursor, ids }: JobStep): Promise<void> {
  const job = await lockJob(tx, jobId);
  if (job.status !== "running" || job.cursor !== cursor) return;

  const lastId = ids.at(-1);
  const change: Partial<JobRow> =
    lastId === undefined
      ? { status: "done", finishedAt: tx.now }
      : { cursor: lastId, result: JSON.stringify(await handleBatch(tx, job, ids)) };
  await tx.dialect.update("bulkJobs", "id", [
    { id: jobId, ...change, nextStepAt: tx.now, failures: 0, error: null },
  ]);
}

/** Returns the job's counts, with this batch added. */
async function handleBatch(tx: Transaction, job: JobRow, ids: string[]): Promise<JobResult> {
  const request: JobRequest = JSON.parse(job.input);
  const before = JSON.parse(job.result);

  switch (request.kind) {
    case "purge": {
      const purge = request.dryRun ? previewPurge : purgeEvents;
      return addPurges(before, await purge(tx, ids, request.includeUndelivered));
    }
    case "cancel": {
      const { dryRun, filter } = request;
      const count = dryRun ? ids.length : await cancelDeliveries(tx, ids, filter.status);
      return { total: before.total + count };
    }
  }
}
