import type { Transaction } from "../../db/transaction.ts";
import { TENANT_ALERTS } from "../../model/built-in-sources.ts";
import type { NewEvent } from "../../model/event.ts";
import { inTenantWords } from "../../model/tenant-wording.ts";
import { formatTime } from "../../model/time.ts";
import { isDeferral, storeEvents } from "./accept-events.ts";
import { loadRouter } from "./routing.ts";

export interface SystemEvent {
  type: string;
  tenant: string;
  /** One sentence for a person. */
  summary: string;
  data: object;
  orderingKey?: string;
  /** `data` for the tenant's own subscribers. Without it, only the operator gets the alert. */
  tenantData?: object;
}

/** Sends alerts as events from `system` and `system:tenant`. One with no subscriber is not stored. */
export async function sendSystemEvents(tx: Transaction, alerts: SystemEvent[]): Promise<void> {
  await sendSystemEventGroups(tx, [alerts]);
}

/** Sends as many whole groups as one transaction has room for, at least one, and returns how many. */
export async function sendSystemEventGroups(
  tx: Transaction,
  groups: SystemEvent[][],
): Promise<number> {
  const submissions = groups.map((alerts) => alerts.flatMap((alert) => toNewEvents(alert, tx.now)));
  const router = await loadRouter(tx, submissions.flat());
  const subscribed = submissions.map((events) =>
    events.filter((event) => router(event).length > 0),
  );
  return (await storeEvents(tx, subscribed)).filter((answer) => !isDeferral(answer)).length;
}

function toNewEvents(alert: SystemEvent, now: number): NewEvent[] {
  const forOperator = toNewEvent(alert, now);
  if (!alert.tenantData) return [forOperator];

  const reworded = { ...alert, summary: inTenantWords(alert.summary), data: alert.tenantData };
  return [forOperator, { ...toNewEvent(reworded, now), source: TENANT_ALERTS }];
}

/** The summary is in `data` too, for the tools that pass on nothing else. */
function toNewEvent(alert: SystemEvent, now: number): NewEvent {
  const { type, tenant, summary, data, orderingKey } = alert;
  const body = { type, timestamp: formatTime(now), summary, data: { ...data, summary } };
  const bytes = Buffer.from(JSON.stringify(body));
  return {
    tenant,
    source: "system",
    type,
    payload: { bytes, contentType: "application/json", contentEncoding: null },
    orderingKey: orderingKey ?? null,
    destinationId: null,
    idempotencyKey: null,
  };
}
