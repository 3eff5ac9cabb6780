import type { z } from "zod";
import type { Attempt, Delivery, DeliveryDetail, deliveryQuery } from "../model/delivery.ts";
import { notFound } from "../model/errors.ts";
import type { Page } from "../model/page.ts";
import { formatTime } from "../model/time.ts";
import { checkedCursor, toPage } from "./paging.ts";
import { readLane } from "./queue/lanes.ts";
import { findQueueRow } from "./queue/rows.ts";
import { waitingFor } from "./queue/waiting.ts";
import type { Session } from "./session.ts";
import type { AttemptRow, DeliveryRow, Stage } from "./tables.ts";

export async function getDelivery(session: Session, id: string): Promise<DeliveryDetail> {
  const delivery = await readDelivery(session, id);
  const row = delivery.status === "pending" ? await findQueueRow(session, id) : undefined;
  return {
    ...delivery,
    waitingFor: row ? waitingFor(row, await readLane(session, row.laneId), session.now) : null,
    attempts: await listAttempts(session, id),
  };
}

export async function readDelivery(session: Session, id: string): Promise<Delivery> {
  const row = await selectDeliveries(session).where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("delivery", id);
  return toDelivery(row);
}

export async function listDeliveries(
  session: Session,
  { limit, cursor, since, until, eventId, ...equal }: z.output<typeof deliveryQuery>,
): Promise<Page<Delivery>> {
  const time = session.db.fn.coalesce("deliveries.finishedAt", "deliveries.createdAt");

  let query = selectDeliveries(session).where((eb) =>
    eb.and({ ...equal, "deliveries.eventId": eventId }),
  );
  if (since) query = query.where(time, ">=", Date.parse(since));
  if (until) query = query.where(time, "<", Date.parse(until));
  if (cursor) query = query.where("id", "<", checkedCursor(cursor, /^dlv_\w+$/));

  const rows = await query
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(rows, limit, (row) => row.id, toDelivery);
}

async function listAttempts({ db }: Session, deliveryId: string): Promise<Attempt[]> {
  const rows = await db
    .selectFrom("attempts")
    .selectAll()
    .where("deliveryId", "=", deliveryId)
    .orderBy("number")
    .execute();
  return rows.map(toAttempt);
}

function selectDeliveries({ db }: Session) {
  return db
    .selectFrom("deliveries")
    .leftJoin("queue", "queue.deliveryId", "deliveries.id")
    .selectAll("deliveries")
    .select(["queue.stage", "queue.dueAt"]);
}

function toDelivery(row: DeliveryRow & { stage: Stage | null; dueAt: number | null }): Delivery {
  const { stage, dueAt, createdAt, finishedAt, ...rest } = row;
  return {
    ...rest,
    nextAttemptAt: stage === "new" || stage === "retry" ? formatTime(dueAt) : null,
    createdAt: formatTime(createdAt),
    finishedAt: formatTime(finishedAt),
  };
}

function toAttempt(row: AttemptRow): Attempt {
  return {
    number: row.number,
    startedAt: formatTime(row.startedAt),
    durationMs: row.durationMs,
    statusCode: row.statusCode,
    error: row.errorKind && { kind: row.errorKind, message: row.errorMessage ?? "" },
    responseHeaders: row.responseHeaders === null ? null : JSON.parse(row.responseHeaders),
    responseBody: row.responseBody,
    decision: row.decision,
  };
}
