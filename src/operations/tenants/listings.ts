import { sql } from "kysely";
import { readRange } from "../../db/ranges.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Listed, Range, TenantFilter } from "../../model/listing.ts";
import type { TenantProfile } from "../../model/tenant.ts";
import { isOwnTenant } from "../access/confinement.ts";
import { selectTenants, toProfile } from "./tenants.ts";

// These find a tenant by its name or its alias, and leave out one that is being erased. If a tenant
// has another's alias as its name, the name wins.

const BY_NAME_OR_ALIAS = `
  select name, is_erasing from tenants where name = $1 or alias = $1`;

const DESTINATIONS = sql`
  select 1 from destinations join destination_lanes on destination_lanes.id = destinations.lane_id
  where destinations.tenant = tenants.name`;

/** A portal token may ask this too, of its own tenant. */
export async function findTenantName(tx: Transaction, nameOrAlias: string): Promise<string | null> {
  const rows = await tx.dialect.select<{ name: string; isErasing: 0 | 1 }>(BY_NAME_OR_ALIAS, [
    nameOrAlias,
  ]);
  const row = rows.find(({ name }) => name === nameOrAlias) ?? rows[0];
  return row && !row.isErasing && isOwnTenant(tx.principal, row.name) ? row.name : null;
}

export async function findTenantProfile(
  tx: Transaction,
  nameOrAlias: string,
): Promise<TenantProfile | null> {
  const name = await findTenantName(tx, nameOrAlias);
  const row =
    name !== null && (await selectTenants(tx).where("name", "=", name).executeTakeFirst());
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
