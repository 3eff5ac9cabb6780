import { sql } from "kysely";
import type { QueueRow } from "../../db/rows/deliveries.ts";
import { ANY_TIME, type Transaction } from "../../db/transaction.ts";
import type { Delivery, DeliveryStatus } from "../../model/delivery.ts";
import { quote, wrongState } from "../../model/errors.ts";
import { disabledError } from "../destinations/actions.ts";
import { findDestination } from "../destinations/destinations.ts";
import { enqueue, findQueueRow } from "../queue/queue.ts";
import { recordActions } from "./actions.ts";
import { auditDelivery } from "./audit.ts";
import { lockLanesOfDeliveries } from "./cancel.ts";
import { readDelivery } from "./deliveries.ts";
import { assertHasPayload, getEvent, HAS_PAYLOAD } from "./events.ts";

/** A delivery is restarted only if it still has this status and finished by this time. */
interface RestartConditions {
  status: DeliveryStatus;
  finishedBy: number;
  replayId: string | null;
}

/** Starts a finished delivery on a new run, with a fresh budget of attempts and age. */
export async function replayDelivery(tx: Transaction, id: string): Promise<Delivery> {
  await lockLanesOfDeliveries(tx, [id]);

  const delivery = await readDelivery(tx, id);
  if (delivery.status === "pending") {
    throw wrongState(`Delivery ${quote(id)} is still pending. Wait for it, or cancel it first.`);
  }
  assertHasPayload(await getEvent(tx, delivery.eventId));
  const destination = await findDestination(tx, delivery.destinationId);
  const inFlight = await findQueueRow(tx, id);
  if (
    destination?.tenant !== delivery.tenant ||
    (inFlight && inFlight.laneId !== destination.laneId)
  ) {
    throw wrongState(
      `Destination ${quote(delivery.destinationId)} was deleted. Send the event to another ` +
        `with POST /v1/events/${delivery.eventId}/deliveries.`,
    );
  }
  if (destination.status === "disabled") throw disabledError(destination.id);

  const conditions = { status: delivery.status, finishedBy: ANY_TIME, replayId: null };
  if (inFlight) await adoptRequestInFlight(tx, inFlight);
  else await restart(tx, [{ id, laneId: destination.laneId }], conditions);
  return auditDelivery(tx, "delivery.replay", id);
}

/** Queues the deliveries that meet the conditions, and returns how many. Lock their lanes first. */
export async function restart(
  tx: Transaction,
  deliveries: { id: string; laneId: number }[],
  conditions: RestartConditions,
): Promise<number> {
  const ids = deliveries.map(({ id }) => id);
  const reopened = new Map((await reopen(tx, ids, conditions)).map((row) => [row.id, row]));

  const runs = deliveries.flatMap(({ id, laneId }) => {
    const row = reopened.get(id);
    if (!row) return [];
    const event = { id: row.eventId, size: row.size, orderingKey: row.orderingKey };
    const { replayId } = conditions;
    return [{ deliveryId: id, laneId, event, attemptsSoFar: row.attemptCount, replayId }];
  });
  await enqueue(tx, runs);
  await recordActions(tx, [...reopened.keys()], { type: "replay", replayId: conditions.replayId });
  return runs.length;
}

/** Checks and updates in one statement, so that retention cannot delete a row in between. */
function reopen(
  { db, dialect }: Transaction,
  ids: string[],
  { status, finishedBy }: RestartConditions,
) {
  const ofEvent = <Value>(column: string) =>
    sql<Value>`(select ${sql.ref(column)} from events where events.id = deliveries.event_id)`;

  return (
    db
      .updateTable("deliveries")
      .set({ status: "pending", reason: null, finishedAt: null })
      .where(dialect.inList("id", ids))
      // `|| ''` keeps the planner from using the index on status instead of the ids.
      .where(sql`status || ''`, "=", status)
      .where("finishedAt", "<=", finishedBy)
      .where(
        sql<boolean>`not exists (select 1 from delivery_queue where delivery_id = deliveries.id)`,
      )
      .where(
        sql<boolean>`(select ${HAS_PAYLOAD} from events where events.id = deliveries.event_id)`,
      )
      .returning(["id", "eventId", "attemptCount"])
      .returning(ofEvent<number>("size").as("size"))
      .returning(ofEvent<string | null>("orderingKey").as("orderingKey"))
      .execute()
  );
}

/**
 * For a delivery that was cancelled mid-request: that request becomes the new run's first attempt.
 */
async function adoptRequestInFlight(tx: Transaction, row: QueueRow): Promise<void> {
  const { dialect, now } = tx;
  await recordActions(tx, [row.deliveryId], { type: "replay" });
  await dialect.update("deliveryQueue", "deliveryId", [
    {
      deliveryId: row.deliveryId,
      cancelled: 0,
      runStartedAt: now,
      attemptsBeforeRun: row.attempts - 1,
      lastWaitMs: null,
      firstFailedAt: null,
    },
  ]);
  await dialect.update("deliveries", "id", [
    { id: row.deliveryId, status: "pending", reason: null, finishedAt: null },
  ]);
}
