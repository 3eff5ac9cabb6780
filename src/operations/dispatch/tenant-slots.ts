import type { Transaction } from "../../db/transaction.ts";
import type { LoadedLane } from "../queue/lanes.ts";

/** How many more requests a tenant's `concurrency` allows. Its lanes in one claim share this. */
export interface TenantSlots {
  free: number;
  /** Another worker is claiming for the tenant, so this one gets no slots just now. */
  isLocked: boolean;
}

const IN_FLIGHT = `
  select name, (
    select count(*) from destinations cross join delivery_queue
    where destinations.tenant = tenants.name and delivery_queue.lane_id = destinations.lane_id
      and stage = 'leased' and due_at > $2
  ) as in_flight
  from tenants where name = any($1)`;

/** Only tenants that have a limit get an entry, and only they cost a statement. */
export async function readTenantSlots(
  { dialect, now }: Transaction,
  lanes: LoadedLane[],
): Promise<Map<string, TenantSlots>> {
  const limits = new Map<string, number>();
  for (const { tenant, tenantConcurrency } of lanes) {
    if (tenantConcurrency !== null) limits.set(tenant, tenantConcurrency);
  }
  if (limits.size === 0) return new Map();

  // Count in a separate statement, whose snapshot includes the leases of the lock's last holder.
  const names = [...limits.keys()];
  const [acquired, rows] = await Promise.all([
    dialect.tryLockTenants(names),
    dialect.select<{ name: string; inFlight: number }>(IN_FLIGHT, [names, now]),
  ]);

  return new Map(
    rows.map(({ name, inFlight }) => {
      const isLocked = !acquired.includes(name);
      const free = isLocked ? 0 : Math.max(0, (limits.get(name) ?? 0) - inFlight);
      return [name, { free, isLocked }];
    }),
  );
}
