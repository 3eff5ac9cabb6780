import { newId } from "../../model/ids.ts";
import { noteDeadLetters } from "../alerts/happenings.ts";
import type { Session } from "../session.ts";
import type { DeliveryRow, EventRow, LaneStatus, QueueRow } from "../tables.ts";
import { joinLines, lineOf } from "./lines.ts";
import { untriedStage } from "./rows.ts";

export interface Route {
  destinationId: string;
  laneId: number;
  tenant: string;
  apiOnly: 0 | 1;
  status: LaneStatus;
}

type QueuedEvent = Pick<EventRow, "id" | "size" | "orderingKey">;

export interface Routing {
  event: QueuedEvent & Pick<EventRow, "type" | "source">;
  route: Route;
}

export interface NewRun {
  deliveryId: string;
  laneId: number;
  event: QueuedEvent;
  attemptsSoFar: number;
  replayId: string | null;
}

/** Creates a delivery for each routing. One for a disabled destination is dead from the start. */
export async function createDeliveries(session: Session, routings: Routing[]): Promise<string[]> {
  const { now } = session;
  const deliveries: DeliveryRow[] = [];
  const runs: NewRun[] = [];
  const dead: { laneId: number; reason: "disabled" }[] = [];

  for (const { event, route } of routings) {
    const id = newId("dlv", now);
    const isDead = route.status === "disabled";
    deliveries.push({
      id,
      eventId: event.id,
      eventType: event.type,
      destinationId: route.destinationId,
      tenant: route.tenant,
      apiOnly: event.source === "api" ? route.apiOnly : 0,
      status: isDead ? "dead" : "pending",
      reason: isDead ? "disabled" : null,
      attemptCount: 0,
      lastStatusCode: null,
      createdAt: now,
      finishedAt: isDead ? now : null,
    });
    const { laneId } = route;
    if (isDead) dead.push({ laneId, reason: "disabled" });
    else runs.push({ deliveryId: id, laneId, event, attemptsSoFar: 0, replayId: null });
  }

  await session.dialect.insert("deliveries", deliveries);
  await enqueue(session, runs);
  await noteDeadLetters(session, dead);
  return deliveries.map(({ id }) => id);
}

export async function enqueue(session: Session, runs: NewRun[]): Promise<void> {
  const rows = runs.map((run) => toQueueRow(run, session.now));
  await joinLines(session, rows);
  await session.dialect.insert("queue", rows);

  for (const laneId of new Set(runs.map((run) => run.laneId))) session.news.laneIds.push(laneId);
}

function toQueueRow(run: NewRun, now: number): QueueRow {
  const { deliveryId, laneId, event, attemptsSoFar, replayId } = run;
  return {
    deliveryId,
    laneId,
    eventId: event.id,
    size: event.size,
    stage: untriedStage(run),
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
    replayId,
    line: lineOf(laneId, event.orderingKey),
    position: null,
  };
}
