import { Link } from "wouter";
import type { Tenant } from "../../src/client/index.ts";
import { withFilters } from "../app/location.ts";
import { formatCount } from "../ui/format.ts";
import { Badge } from "../ui/page.tsx";

/** The name is in the query, because it may have any character, and the router decodes only some. */
export function pathOfTenant(name: string): string {
  return withFilters("/tenants/detail", { name });
}

export function TenantName({ tenant: { name, displayName } }: { tenant: Tenant }) {
  return (
    <>
      <Link to={pathOfTenant(name)} className="clipped name">
        {displayName || name}
      </Link>
      {displayName && <small className="clipped muted">{name}</small>}
    </>
  );
}

export function TenantBadge({ tenant: { status, health, usage } }: { tenant: Tenant }) {
  if (status === "erasing") return <Badge tone="warn">Being erased</Badge>;
  if (health.failing > 0) return <Badge tone="bad">{formatCount(health.failing)} failing</Badge>;
  if (health.degraded > 0)
    return <Badge tone="warn">{formatCount(health.degraded)} degraded</Badge>;
  if (usage.destinations === 0) return <Badge tone="plain">No destinations</Badge>;
  return <Badge tone="good">Healthy</Badge>;
}
