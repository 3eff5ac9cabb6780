import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Destination } from "../../src/client/index.ts";
import { isClientError } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { Badge } from "../ui/page.tsx";

const NAME_STALE_TIME_MS = 60_000;

export function nameOf({ description, url }: Destination): string {
  return description.trim() || url.replace(/^https?:\/\//, "");
}

/**
 * Links to a destination by name. Lists hold only the id, so the name is fetched, in one request
 * for all rows of the same destination.
 */
export function DestinationLink({ id }: { id: string }) {
  const { api } = useSession();
  const { data, error } = useQuery({
    queryKey: ["destination", id],
    queryFn: () => api.destinations.get(id),
    staleTime: NAME_STALE_TIME_MS,
    retryOnMount: false,
  });

  if (isClientError(error)) return <span className="clipped muted">{id} (deleted)</span>;
  return (
    <Link to={`/destinations/${id}`} className="clipped name" title={data?.url}>
      {data ? nameOf(data) : id}
    </Link>
  );
}

export function HealthBadge({ destination: { status, health } }: { destination: Destination }) {
  if (status === "disabled") return <Badge tone="bad">Disabled</Badge>;
  if (status === "paused") return <Badge tone="plain">Paused</Badge>;
  if (health.breaker === "open") return <Badge tone="bad">Breaker open</Badge>;
  if (health.breaker === "half-open") return <Badge tone="warn">Probing</Badge>;
  if (health.state === "failing") return <Badge tone="bad">Failing</Badge>;
  if (health.heldUntil) return <Badge tone="warn">Held</Badge>;
  if (health.state === "degraded") return <Badge tone="warn">Degraded</Badge>;
  return <Badge tone="good">Active</Badge>;
}
