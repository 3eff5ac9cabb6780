import type { Destination } from "../../../client/index.ts";
import type { LaneReport } from "../../../model/status.ts";
import { type Columns, formatFields, formatPairs, formatTimestamp, truncate } from "../format.ts";

export const DESTINATION_COLUMNS: Columns<Destination> = {
  Id: ({ id }) => id,
  Tenant: ({ tenant }) => truncate(tenant, 30),
  State: stateOf,
  Backlog: ({ health }) => health.backlog,
  URL: ({ url }) => truncate(url),
  Description: ({ description }) => truncate(description, 40),
};

export function describeDestination(destination: Destination, lane?: LaneReport): string[] {
  const { breaker, retry, health, signing, auth, tls } = destination;
  const { lastFailure } = health;
  return formatFields({
    Id: destination.id,
    Alias: destination.alias,
    URL: destination.url,
    Tenant: destination.tenant,
    Description: destination.description,
    State: stateOf(destination),
    Since: formatTimestamp(lane?.troubledSince ?? null),
    Trouble: lane && lane.trouble !== lane.message ? lane.trouble : null,
    Now: lane?.message ?? null,
    Backlog: lane?.backlog ?? null,
    "Last success": formatTimestamp(lane?.lastSuccessAt ?? null),
    "Last failure": lastFailure && `${formatTimestamp(lastFailure.at)}: ${lastFailure.message}`,
    Sources: destination.sources.join(", "),
    "Event types": destination.eventTypes.join(", "),
    Channels: destination.channels.join(", "),
    Filter: destination.filter,
    Transform: destination.transform?.body ?? null,
    Signing: signing && (signing.preset ?? Object.keys(signing.headers ?? {}).join(", ")),
    OAuth2: auth && `${auth.clientId} at ${auth.tokenUrl}`,
    "Authority expires": formatTimestamp(tls?.caExpiresAt ?? null),
    "Certificate expires": formatTimestamp(tls?.certExpiresAt ?? null),
    Headers: Object.keys(destination.headers).join(", "),
    Timeout: destination.timeout,
    Retry: formatPairs(retry),
    Breaker: breaker ? formatPairs(breaker) : "off",
    Limits: formatPairs(destination.limits),
  });
}

export function stateOf({ status, health }: Destination): string {
  if (status !== "active") return status;
  if (health.breaker !== "closed") return `breaker ${health.breaker}`;
  if (health.heldUntil) return `held until ${formatTimestamp(health.heldUntil)}`;
  return health.state === "healthy" ? status : health.state;
}
