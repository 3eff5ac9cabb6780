import type { NewEvent } from "../../model/event.ts";
import { formatTime } from "../../model/time.ts";
import { storeEvents } from "../queue/accept.ts";
import { loadRouter } from "../queue/router.ts";
import type { Session } from "../session.ts";

export interface SystemEvent {
  type: string;
  tenant: string;
  data: object;
  orderingKey?: string;
}

/** Sends alerts like any event. One that nobody subscribes to is dropped rather than kept unrouted. */
export async function sendSystemEvents(session: Session, alerts: SystemEvent[]): Promise<void> {
  const events = alerts.map((alert) => toNewEvent(alert, session.now));
  const router = await loadRouter(session, events);
  const heard = events.filter((event) => router(event).length > 0);
  await storeEvents(
    session,
    heard.map((event) => [event]),
  );
}

function toNewEvent({ type, tenant, data, orderingKey }: SystemEvent, now: number): NewEvent {
  const bytes = Buffer.from(JSON.stringify({ type, timestamp: formatTime(now), data }));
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
