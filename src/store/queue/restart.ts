import { sql } from "kysely";
import type { Delivery, DeliveryStatus } from "../../model/delivery.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { readDelivery } from "../deliveries.ts";
import { findDestination } from "../destinations.ts";
import { ANY_TIME, type Session } from "../session.ts";
import type { QueueRow } from "../tables.ts";
import { lockLanesOfDeliveries } from "./cancel.ts";
import { enqueue } from "./enqueue.ts";
import { disabledError } from "./lane-status.ts";
import { findQueueRow } from "./rows.ts";

/** What a delivery must still be, to be restarted. */
interface Terms {
  status: DeliveryStatus;
  finishedBy: number;
  replayId: string | null;
}

/** Starts a finished delivery on a new run, with a fresh budget of attempts and age. */
export async function replayDelivery(session: Session, id: string): Promise<Delivery> {
  await lockLanesOfDeliveries(session, [id]);

  const delivery = await readDelivery(session, id);
  if (delivery.status === "pending") {
    throw wrongState(`Delivery ${quote(id)} is still pending. Wait for it, or cancel it first.`);
  }
  const destination = await findDestination(session, delivery.destinationId);
  const inFlight = await findQueueRow(session, id);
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

  const terms = { status: delivery.status, finishedBy: ANY_TIME, replayId: null };
  if (inFlight) await adoptRequestInFlight(session, inFlight);
  else await restart(session, [{ id, laneId: destination.laneId }], terms);
  return readDelivery(session, id);
}

/** Each delivery with the lane of its destination, or null if that was deleted. In order of id. */
export async function findHolders({ db, dialect }: Session, ids: string[]) {
  const rows = await db
    .selectFrom("deliveries")
    .leftJoin("destinations", (join) =>
      join
        .onRef("destinations.id", "=", "deliveries.destinationId")
        .onRef("destinations.tenant", "=", "deliveries.tenant"),
    )
    .select(["deliveries.id", "laneId"])
    .where(dialect.among("deliveries.id", ids))
    .execute();
  return rows.sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Queues again those that meet the terms, and returns how many. Their lanes are locked. */
export async function restart(
  session: Session,
  deliveries: { id: string; laneId: number }[],
  terms: Terms,
): Promise<number> {
  const ids = deliveries.map(({ id }) => id);
  const reopened = new Map((await reopen(session, ids, terms)).map((row) => [row.id, row]));

  const runs = deliveries.flatMap(({ id, laneId }) => {
    const row = reopened.get(id);
    if (!row) return [];
    const event = { id: row.eventId, size: row.size, orderingKey: row.orderingKey };
    const { replayId } = terms;
    return [{ deliveryId: id, laneId, event, attemptsSoFar: row.attemptCount, replayId }];
  });
  await enqueue(session, runs);
  return runs.length;
}

/** The update is also the check, so that retention cannot delete a row in between. */
function reopen({ db, dialect }: Session, ids: string[], { status, finishedBy }: Terms) {
  const ofEvent = <Value>(column: string) =>
    sql<Value>`(select ${sql.ref(column)} from events where events.id = deliveries.event_id)`;

  return (
    db
      .updateTable("deliveries")
      .set({ status: "pending", reason: null, finishedAt: null })
      .where(dialect.among("id", ids))
      // As an expression, so that no planner prefers the index on status to the ids.
      .where(sql`status || ''`, "=", status)
      .where("finishedAt", "<=", finishedBy)
      .where(sql<boolean>`not exists (select 1 from queue where delivery_id = deliveries.id)`)
      .returning(["id", "eventId", "attemptCount"])
      .returning(ofEvent<number>("size").as("size"))
      .returning(ofEvent<string | null>("orderingKey").as("orderingKey"))
      .execute()
  );
}

/** The request that was in flight when the delivery was cancelled becomes the new run's first. */
async function adoptRequestInFlight({ dialect, now }: Session, row: QueueRow): Promise<void> {
  await dialect.update("queue", "deliveryId", [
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

function wrongState(message: string): ReknockError {
  return new ReknockError("wrong_state", message);
}
