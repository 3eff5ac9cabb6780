import { sql } from "kysely";
import { readRange } from "../../db/ranges.ts";
import type { TenantRow } from "../../db/rows/access.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Listed, Range, TenantFilter } from "../../model/listing.ts";
import type { TenantProfile } from "../../model/tenant.ts";
import { isOwnTenant } from "../access/confinement.ts";
import { selectTenants, toProfile } from "./tenants.ts";

// These find a tenant by its name or its alias, and leave out one that is being erased. If a tenant
// has another's alias as its name, the name wins.

const BY_NAME_OR_ALIAS = `
  select name, alias, is_erasing from tenants where name = any($1)
  union all
  select name, alias, is_erasing from tenants where alias = any($1)`;

type NamedRow = Pick<TenantRow, "name" | "alias" | "isErasing">;

const DESTINATIONS = sql`
  select 1 from destinations join destination_lanes on destination_lanes.id = destinations.lane_id
  where destinations.tenant = tenants.name`;

/** A portal token may ask this too, of its own tenant. */
export async function findTenantNames(
  tx: Transaction,
  namesOrAliases: string[],
): Promise<Map<string, string>> {
  const rows = await tx.dialect.select<NamedRow>(BY_NAME_OR_ALIAS, [namesOrAliases]);
  const byName = new Map(rows.map((row) => [row.name, row]));
  const byAlias = new Map(rows.map((row) => [row.alias, row]));

  const found = new Map<string, string>();
  for (const wanted of namesOrAliases) {
    const row = byName.get(wanted) ?? byAlias.get(wanted);
    if (row && !row.isErasing && isOwnTenant(tx.principal, row.name)) found.set(wanted, row.name);
  }
  return found;
}

export async function findTenantProfile(
  tx: Transaction,
  nameOrAlias: string,
): Promise<TenantProfile | null> {
  const name = (await findTenantNames(tx, [nameOrAlias])).get(nameOrAlias);
  const row =
    name !== undefined && (await selectTenants(tx).where("name", "=", name).executeTakeFirst());
  return row ? toProfile(row) : null;
}

export function rangeOfTenants(
  tx: Transaction,
  { hasDestinations, isNotAllDisabled }: TenantFilter,
  range: Range,
): Promise<Listed<TenantProfile>[]> {
  let query = selectTenants(tx).where("isErasing", "=", 0);
  if (hasDestinations) query = query.where(sql<boolean>`exists (${DESTINATIONS})`);
  if (isNotAllDisabled) {
    query = query.where(sql<boolean>`
      (not exists (${DESTINATIONS}) or exists (${DESTINATIONS} and status <> 'disabled'))`);
  }
  return readRange(query, range, { columns: ["position"], shape: /^\d{1,15}$/ }, toProfile);
}
