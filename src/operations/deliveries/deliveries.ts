import { sql } from "kysely";
import type { z } from "zod";
import { byId, paged, toPage } from "../../db/paging.ts";
import type { AttemptRow, DeliveryRow, Stage } from "../../db/rows/deliveries.ts";
import { ANY_TIME, type Transaction } from "../../db/transaction.ts";
import type { Attempt, Delivery, DeliveryDetail, deliveryQuery } from "../../model/delivery.ts";
import { notFound } from "../../model/errors.ts";
import { explainSuccess } from "../../model/explanation.ts";
import { idFloor } from "../../model/ids.ts";
import type { Page } from "../../model/page.ts";
import { formatTime } from "../../model/time.ts";
import { visible } from "../access/confinement.ts";
import { readLane } from "../queue/lanes.ts";
import { findQueueRow } from "../queue/queue.ts";
import { listActions } from "./actions.ts";
import { readRequests } from "./attempt-requests.ts";
import { matching } from "./filters.ts";
import { waitingFor } from "./waiting-for.ts";

/** Must match the definition of the index `deliveries_finished_late`. */
const LATE_MS = 60_000;

export async function getDelivery(tx: Transaction, id: string): Promise<DeliveryDetail> {
  const delivery = await readDelivery(tx, id);
  const row = delivery.status === "pending" ? await findQueueRow(tx, id) : undefined;
  const attempts = await listAttempts(tx, delivery);
  return {
    ...delivery,
    waitingFor: row ? waitingFor(row, await readLane(tx, row.laneId), tx) : null,
    attempts,
    actions: await listActions(tx, delivery, attempts),
  };
}

export async function readDelivery(tx: Transaction, id: string): Promise<Delivery> {
  const row = await selectDeliveries(tx)
    .where("id", "=", id)
    .where(visible(tx, "deliveries"))
    .executeTakeFirst();
  if (!row) throw notFound("delivery", id);
  return toDelivery(row);
}

export async function listDeliveries(
  tx: Transaction,
  { limit, cursor, ...filter }: z.output<typeof deliveryQuery>,
): Promise<Page<Delivery>> {
  const [page, order] = [{ limit, cursor }, byId("dlv")];
  const query = paged(selectDeliveries(tx).where(matching(tx, filter)), page, order);
  if (!filter.since) return toPage(await query.execute(), page, order, toDelivery);

  // `since` applies to the finish time, but the list is ordered by id, which holds the creation
  // time. Most deliveries finish within `LATE_MS`, so a range of ids finds them. Those that took
  // longer are found through a partial index.
  const since = Date.parse(filter.since);
  const floor = idFloor("dlv", since - LATE_MS);
  const recent = await query.where("id", ">=", floor).execute();
  const late =
    recent.length > limit
      ? []
      : await query.where("id", "in", finishedLate(tx, since, filter.until, floor)).execute();
  return toPage([...recent, ...late], page, order, toDelivery);
}

function finishedLate(
  { db }: Transaction,
  since: number,
  until: string | undefined,
  floor: string,
) {
  return db
    .selectFrom("deliveries")
    .select("id")
    .where(sql<boolean>`finished_at > created_at + ${sql.lit(LATE_MS)}`)
    .where("finishedAt", ">=", since)
    .where("finishedAt", "<", until ? Date.parse(until) : ANY_TIME)
    .where(sql`id || ''`, "<", floor);
}

async function listAttempts(tx: Transaction, delivery: Delivery): Promise<Attempt[]> {
  const rows = await tx.db
    .selectFrom("attempts")
    .selectAll()
    .where("deliveryId", "=", delivery.id)
    .orderBy("number")
    .execute();
  const requests = await readRequests(tx, delivery, rows);
  return rows.map((row, index) => toAttempt(row, requests[index] ?? null));
}

export function selectDeliveries({ db }: Transaction) {
  return db
    .selectFrom("deliveries")
    .leftJoin("deliveryQueue", "deliveryQueue.deliveryId", "deliveries.id")
    .selectAll("deliveries")
    .select(["deliveryQueue.stage", "deliveryQueue.dueAt"]);
}

export function toDelivery(
  row: DeliveryRow & { stage: Stage | null; dueAt: number | null },
): Delivery {
  const { stage, dueAt, createdAt, finishedAt, apiOnly: _, ...rest } = row;
  const isWaiting = stage !== null && stage !== "blocked" && stage !== "leased";
  return {
    ...rest,
    nextAttemptAt: isWaiting ? formatTime(dueAt) : null,
    createdAt: formatTime(createdAt),
    finishedAt: formatTime(finishedAt),
  };
}

function toAttempt(row: AttemptRow, request: Attempt["request"]): Attempt {
  return {
    number: row.number,
    startedAt: formatTime(row.startedAt),
    durationMs: row.durationMs,
    statusCode: row.statusCode,
    error: row.errorKind && { kind: row.errorKind, message: row.errorMessage ?? "" },
    request,
    responseHeaders: row.responseHeaders === null ? null : JSON.parse(row.responseHeaders),
    responseBody: row.responseBody,
    responseTruncated: row.responseTruncated,
    decision: row.decision || explainSuccess(row.statusCode ?? 200),
  };
}
