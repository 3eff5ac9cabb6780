import { sql } from "kysely";
import type { Delivery } from "../../model/delivery.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { readDelivery } from "../deliveries.ts";
import { getDestination, type StoredDestination } from "../destinations.ts";
import type { Session } from "../session.ts";
import { lockLanesOfDeliveries } from "./cancel.ts";
import { lockLaneOf } from "./lane-status.ts";
import { readLane, saveLanes } from "./lanes.ts";
import { findQueueRow } from "./rows.ts";
import { waitingFor } from "./waiting.ts";

// These cut short only the waits that the gateway chose. A receiver's `Retry-After` stands.

export async function retryDelivery(session: Session, id: string): Promise<Delivery> {
  const { now } = session;
  await lockLanesOfDeliveries(session, [id]);
  const { status } = await readDelivery(session, id);

  const row = await findQueueRow(session, id);
  if (!row || status !== "pending") {
    throw wrongState(`Delivery ${quote(id)} is ${status}, not waiting. Replay it instead.`);
  }
  if (row.stage !== "retry" || row.notBefore > now) {
    const { message } = waitingFor(row, await readLane(session, row.laneId), now);
    throw wrongState(`Delivery ${quote(id)} is not waiting out a backoff. ${message}`);
  }

  const dueAt = Math.min(row.dueAt, now);
  await session.dialect.update("queue", "deliveryId", [{ deliveryId: id, dueAt }]);
  session.news.laneIds.push(row.laneId);
  return readDelivery(session, id);
}

/** Ends every backoff of a destination, and its breaker's cooldown, so that a probe goes now. */
export async function retryDestination(session: Session, id: string): Promise<StoredDestination> {
  const { db, now } = session;
  const lane = await lockLaneOf(session, id);
  if (lane.status !== "active") {
    throw wrongState(`Destination ${quote(id)} is ${lane.status}. Resume it instead.`);
  }

  await db
    .updateTable("queue")
    .set({ dueAt: now })
    .where("laneId", "=", lane.id)
    .where("stage", "=", sql.lit("retry"))
    .where("dueAt", ">", now)
    .where("notBefore", "<=", now)
    .execute();

  const { breaker } = lane.state;
  if (breaker.state === "open") lane.state = { ...lane.state, breaker: { ...breaker, until: now } };
  await saveLanes(session, [lane]);
  session.news.laneIds.push(lane.id);
  return getDestination(session, id);
}

function wrongState(message: string): ReknockError {
  return new ReknockError("wrong_state", message);
}
