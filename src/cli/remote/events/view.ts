import type { Event, ListedEvent } from "../../../model/event.ts";
import { formatSize } from "../../../model/size.ts";
import { type Columns, formatFields, formatTimestamp, truncate } from "../format.ts";

export const EVENT_COLUMNS: Columns<ListedEvent> = {
  Id: ({ id }) => id,
  Time: ({ createdAt }) => formatTimestamp(createdAt),
  Type: ({ type }) => truncate(type, 40),
  Tenant: ({ tenant }) => truncate(tenant, 24),
  Deliveries: describeOutcomes,
  Key: ({ idempotencyKey, orderingKey }) => truncate(idempotencyKey ?? orderingKey ?? "-", 24),
  Payload: ({ preview, size, payloadErased }) =>
    payloadErased ? "(erased)" : truncate(preview ?? `(${formatSize(size)})`, 70),
};

function describeOutcomes({ unrouted, outcomes }: ListedEvent): string {
  if (unrouted) return "unrouted";
  return Object.entries(outcomes ?? {})
    .filter(([, count]) => count > 0)
    .map(([status, count]) => `${count} ${status}`)
    .join(", ");
}

export function describeEvent(event: Event): string[] {
  const labels = [formatSize(event.size), event.contentType, event.contentEncoding];
  return formatFields({
    Id: event.id,
    Type: event.type,
    Tenant: event.tenant,
    Source: event.source,
    "Idempotency key": event.idempotencyKey,
    "Ordering key": event.orderingKey,
    Channels: event.channels.join(", "),
    Query: event.query,
    Payload: event.payloadErased ? "erased" : labels.filter(Boolean).join(", "),
    "Payload kept until": event.payloadExpiresAt && formatTimestamp(event.payloadExpiresAt),
    Accepted: formatTimestamp(event.createdAt),
  });
}
