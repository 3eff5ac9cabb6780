import { sql } from "kysely";
import type { z } from "zod";
import { byId, readPage } from "../../db/paging.ts";
import type { JobRow } from "../../db/rows/bulk-work.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { notFound, quote, wrongState } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import { newId } from "../../model/ids.ts";
import type { Job, JobRequest, JobResult, jobQuery } from "../../model/job.ts";
import type { Page } from "../../model/page.ts";
import { NOTHING_PURGED } from "../../model/purge.ts";
import { formatTime } from "../../model/time.ts";
import { auditBulk } from "../access/audit-log.ts";
import { visible } from "../access/confinement.ts";
import { runIdempotently } from "../access/request-keys.ts";
import { visibleError } from "../queue/stepped-work.ts";

export function createJob(
  tx: Transaction,
  request: JobRequest,
  requestKey: RequestKey | null,
): Promise<Job> {
  return runIdempotently(
    tx,
    requestKey,
    () => insertJob(tx, request),
    (id) => getJob(tx, id),
  );
}

export async function getJob(tx: Transaction, id: string): Promise<Job> {
  return toJob(tx, await readJobRow(tx, id));
}

export function listJobs(
  tx: Transaction,
  { limit, cursor, ...equal }: z.output<typeof jobQuery>,
): Promise<Page<Job>> {
  const query = selectJobs(tx).where((eb) => eb.and(equal));
  return readPage(query, { limit, cursor }, byId("job"), (row) => toJob(tx, row));
}

export async function cancelJob(tx: Transaction, id: string): Promise<Job> {
  await readJobRow(tx, id);
  const row = await lockJob(tx, id);
  if (row.status !== "running") {
    throw wrongState(
      `Job ${quote(id)} is already ${row.status}. Only a running one can be cancelled.`,
    );
  }

  const cancelled: JobRow = { ...row, status: "cancelled", error: null, finishedAt: tx.now };
  await tx.dialect.update("bulkJobs", "id", [cancelled]);
  const { filter }: JobRequest = JSON.parse(row.input);
  await auditBulk(tx, { action: "job.cancel", resourceId: id }, row.tenant ?? filter.tenant);
  return toJob(tx, cancelled);
}

export async function readJobRow(tx: Transaction, id: string): Promise<JobRow> {
  const row = await selectJobs(tx).where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("job", id);
  return row;
}

/** Locks with an update that changes nothing. Call this before taking any other lock. */
export async function lockJob({ db }: Transaction, id: string): Promise<JobRow> {
  const row = await db
    .updateTable("bulkJobs")
    .set({ failures: sql`failures` })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
  if (!row) throw notFound("job", id);
  return row;
}

function selectJobs(tx: Transaction) {
  return tx.db.selectFrom("bulkJobs").selectAll().where(visible(tx, "jobs"));
}

async function insertJob(tx: Transaction, request: JobRequest): Promise<Job> {
  const { dialect, principal, now } = tx;
  const result: JobResult = request.kind === "purge" ? NOTHING_PURGED : { total: 0 };
  const row: JobRow = {
    id: newId("job", now),
    status: "running",
    tenant: principal.tenant,
    input: JSON.stringify(request),
    result: JSON.stringify(result),
    cursor: "",
    nextStepAt: now,
    failures: 0,
    error: null,
    createdAt: now,
    finishedAt: null,
  };
  await dialect.insert("bulkJobs", [row]);
  if (!request.dryRun) {
    const changes = changesBetween(null, request);
    await auditBulk(
      tx,
      { action: "job.create", resourceId: row.id, changes },
      request.filter.tenant,
    );
  }
  return toJob(tx, row);
}

function toJob(tx: Transaction, row: JobRow): Job {
  const { id, status, input, result, error, createdAt, finishedAt } = row;
  return {
    id,
    status,
    ...JSON.parse(input),
    result: JSON.parse(result),
    error: visibleError(tx, error),
    createdAt: formatTime(createdAt),
    finishedAt: formatTime(finishedAt),
  };
}
