import { newId } from "../../model/ids.ts";
import type { Session } from "../session.ts";
import type { DeliveryRow, EventRow, LaneStatus, QueueRow } from "../tables.ts";
import { joinLines, lineOf } from "./lines.ts";

export interface Route {
  destinationId: string;
  laneId: number;
  status: LaneStatus;
}

type QueuedEvent = Pick<EventRow, "id" | "type" | "tenant" | "size" | "orderingKey">;

export interface Routing {
  event: QueuedEvent;
  route: Route;
}

export interface NewRun {
  deliveryId: string;
  laneId: number;
  event: QueuedEvent;
  attemptsSoFar: number;
}

/** Creates a delivery for each routing. One for a disabled destination is dead from the start. */
export async function createDeliveries(session: Session, routings: Routing[]): Promise<string[]> {
  const { now } = session;
  const deliveries: DeliveryRow[] = [];
  const runs: NewRun[] = [];

  for (const { event, route } of routings) {
    const id = newId("dlv", now);
    const isDead = route.status === "disabled";
    deliveries.push({
      id,
      eventId: event.id,
      eventType: event.type,
      destinationId: route.destinationId,
      tenant: event.tenant,
      status: isDead ? "dead" : "pending",
      reason: isDead ? "disabled" : null,
      attemptCount: 0,
      lastStatusCode: null,
      createdAt: now,
      finishedAt: isDead ? now : null,
    });
    if (!isDead) runs.push({ deliveryId: id, laneId: route.laneId, event, attemptsSoFar: 0 });
  }

  await session.dialect.insert("deliveries", deliveries);
  await enqueue(session, runs);
  return deliveries.map(({ id }) => id);
}

export async function enqueue(session: Session, runs: NewRun[]): Promise<void> {
  const rows = runs.map((run) => toQueueRow(run, session.now));
  await joinLines(session, rows);
  await session.dialect.insert("queue", rows);

  for (const laneId of new Set(runs.map((run) => run.laneId))) session.news.laneIds.push(laneId);
}

function toQueueRow({ deliveryId, laneId, event, attemptsSoFar }: NewRun, now: number): QueueRow {
  return {
    deliveryId,
    laneId,
    eventId: event.id,
    size: event.size,
    stage: "new",
    dueAt: now,
    runStartedAt: now,
    attempts: attemptsSoFar,
    attemptsBeforeRun: attemptsSoFar,
    lastWaitMs: null,
    notBefore: 0,
    firstFailedAt: null,
    leasedAt: null,
    leaseToken: null,
    cancelled: 0,
    line: lineOf(laneId, event.orderingKey),
    position: null,
  };
}
