import type { Transaction } from "../../db/transaction.ts";
import type { Delivery } from "../../model/delivery.ts";
import { quote, wrongState } from "../../model/errors.ts";
import { readLane } from "../queue/lanes.ts";
import { findQueueRow } from "../queue/queue.ts";
import { recordActions } from "./actions.ts";
import { auditDelivery } from "./audit.ts";
import { lockLanesOfDeliveries } from "./cancel.ts";
import { readDelivery } from "./deliveries.ts";
import { waitingFor } from "./waiting-for.ts";

/** Ends a delivery's backoff. A wait that the receiver asked for with `Retry-After` is kept. */
export async function retryDelivery(tx: Transaction, id: string): Promise<Delivery> {
  const { now } = tx;
  await lockLanesOfDeliveries(tx, [id]);
  const { status } = await readDelivery(tx, id);

  const row = await findQueueRow(tx, id);
  if (!row || status !== "pending") {
    throw wrongState(`Delivery ${quote(id)} is ${status}, not waiting. Replay it instead.`);
  }
  if (row.stage !== "retry" || row.notBefore > now) {
    const { message, until } = waitingFor(row, await readLane(tx, row.laneId), tx);
    const end = until ? ` That wait ends at ${until}.` : "";
    throw wrongState(`Delivery ${quote(id)} is not waiting out a backoff. ${message}${end}`);
  }

  const dueAt = Math.min(row.dueAt, now);
  await tx.dialect.update("deliveryQueue", "deliveryId", [{ deliveryId: id, dueAt }]);
  await recordActions(tx, [id], { type: "retry" });
  tx.effects.laneIds.push(row.laneId);
  return auditDelivery(tx, "delivery.retry", id);
}
