import type { AttemptRow, DeliveryRow } from "../../db/rows/deliveries.ts";
import type { EventRow } from "../../db/rows/events.ts";
import type { Transaction } from "../../db/transaction.ts";
import { isPortalSource } from "../../model/built-in-sources.ts";
import { FILTER_FAILED } from "../../model/explanation.ts";
import { newId } from "../../model/ids.ts";
import { type Ending, endDeliveries } from "../queue/end-deliveries.ts";
import { enqueue, type NewRun } from "../queue/queue.ts";
import type { FilteredRoute } from "./filters.ts";

/** An event and one destination that it goes to. */
export interface Routing {
  event: Pick<EventRow, "id" | "type" | "source" | "size" | "orderingKey">;
  route: FilteredRoute;
  /** The backfill that sends it, at its own pace. */
  replayId?: string;
}

/**
 * Creates and queues a delivery for each routing. It dies at once if its filter failed, or its
 * destination is disabled.
 */
export async function createDeliveries(tx: Transaction, routings: Routing[]): Promise<string[]> {
  const deliveries: DeliveryRow[] = [];
  const runs: NewRun[] = [];
  const endings: Ending[] = [];
  const failures: AttemptRow[] = [];

  for (const routing of routings) {
    const delivery = toDeliveryRow(routing, tx.now);
    deliveries.push(delivery);

    const { event, route, replayId = null } = routing;
    const [deliveryId, laneId] = [delivery.id, route.laneId];
    if (route.filterFailure) failures.push(toFailedAttempt(delivery, route.filterFailure));

    if (route.filterFailure || route.status === "disabled") {
      const reason = route.filterFailure ? "expression" : "disabled";
      endings.push({ deliveryId, outcome: { kind: "dead", reason, laneId }, row: null });
    } else {
      runs.push({ deliveryId, laneId, event, attemptsSoFar: 0, replayId });
    }
  }

  await tx.dialect.insert("deliveries", deliveries);
  await enqueue(tx, runs);
  if (failures.length > 0) await tx.dialect.insert("attempts", failures);
  if (endings.length > 0) await endDeliveries(tx, endings);
  return deliveries.map(({ id }) => id);
}

function toDeliveryRow({ event, route }: Routing, now: number): DeliveryRow {
  return {
    id: newId("dlv", now),
    eventId: event.id,
    eventType: event.type,
    destinationId: route.destinationId,
    tenant: route.tenant,
    apiOnly: isPortalSource(event.source) ? route.apiOnly : 0,
    status: "pending",
    reason: null,
    attemptCount: route.filterFailure ? 1 : 0,
    lastStatusCode: null,
    createdAt: now,
    finishedAt: null,
  };
}

/** The history keeps the cause where a transform's is: in an attempt that made no request. */
function toFailedAttempt({ id, createdAt }: DeliveryRow, cause: string): AttemptRow {
  return {
    deliveryId: id,
    number: 1,
    startedAt: createdAt,
    durationMs: 0,
    statusCode: null,
    errorKind: "expression",
    errorMessage: cause,
    responseHeaders: null,
    responseBody: null,
    responseTruncated: null,
    decision: FILTER_FAILED,
    request: null,
  };
}
