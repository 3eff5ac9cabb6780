import type { Transaction } from "../../db/transaction.ts";
import type { AuditEntry } from "../../model/audit.ts";
import type { Delivery } from "../../model/delivery.ts";
import { audit } from "../access/audit-log.ts";
import { readDelivery } from "./deliveries.ts";

/** Logs an action on one delivery, and returns the delivery as the action left it. */
export async function auditDelivery(
  tx: Transaction,
  action: AuditEntry["action"],
  id: string,
): Promise<Delivery> {
  const delivery = await readDelivery(tx, id);
  await audit(tx, { action, resourceId: id, tenant: delivery.tenant });
  return delivery;
}
