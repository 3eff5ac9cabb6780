import { sql } from "kysely";
import type { z } from "zod";
import { byId, readPage } from "../../db/paging.ts";
import type { JobRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { notFound, quote, wrongState } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import { newId } from "../../model/ids.ts";
import type { Job, JobRequest, JobResult, jobQuery } from "../../model/job.ts";
import type { Page } from "../../model/page.ts";
import { NOTHING_PURGED } from "../../model/purge.ts";
import { formatTime } from "../../model/time.ts";
import { runIdempotently } from "../access/request-keys.ts";

// Jobs are the operator's alone: no route or use case offers them to a tenant.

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
  return toJob(await readJobRow(tx, id));
}

export function listJobs(
  { db }: Transaction,
  { limit, cursor, ...equal }: z.output<typeof jobQuery>,
): Promise<Page<Job>> {
  const query = db
    .selectFrom("bulkJobs")
    .selectAll()
    .where((eb) => eb.and(equal));
  return readPage(query, { limit, cursor }, byId("job"), toJob);
}

export async function cancelJob(tx: Transaction, id: string): Promise<Job> {
  const row = await lockJob(tx, id);
  if (row.status !== "running") {
    throw wrongState(
      `Job ${quote(id)} is already ${row.status}. Only a running one can be cancelled.`,
    );
  }

  const cancelled: JobRow = { ...row, status: "cancelled", error: null, finishedAt: tx.now };
  await tx.dialect.update("bulkJobs", "id", [cancelled]);
  return toJob(cancelled);
}

export async function readJobRow({ db }: Transaction, id: string): Promise<JobRow> {
  const row = await db.selectFrom("bulkJobs").selectAll().where("id", "=", id).executeTakeFirst();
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

async function insertJob({ dialect, now }: Transaction, request: JobRequest): Promise<Job> {
  const result: JobResult = request.kind === "purge" ? NOTHING_PURGED : { total: 0 };
  const row: JobRow = {
    id: newId("job", now),
    status: "running",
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
  return toJob(row);
}

function toJob({ id, status, input, result, error, createdAt, finishedAt }: JobRow): Job {
  return {
    id,
    status,
    ...JSON.parse(input),
    result: JSON.parse(result),
    error,
    createdAt: formatTime(createdAt),
    finishedAt: formatTime(finishedAt),
  };
}
