import { sql } from "kysely";
import type { z } from "zod";
import { readPage } from "../../db/paging.ts";
import type { TenantRow } from "../../db/rows/access.ts";
import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import type { Page } from "../../model/page.ts";
import type { Tenant, TenantFields, TenantProfile, tenantQuery } from "../../model/tenant.ts";
import { formatTime } from "../../model/time.ts";
import { visible } from "../access/confinement.ts";
import { healthState } from "../destinations/health.ts";

const BY_POSITION = { column: "position", shape: /^\d{1,15}$/ } as const;

export async function getTenant(tx: Transaction, name: string): Promise<Tenant> {
  const rows = await selectTenants(tx).where("name", "=", name).execute();
  const [tenant] = await withUsage(tx, rows);
  if (!tenant) throw noSuchTenant(name);
  return tenant;
}

/** Without the usage, which takes time in proportion to the backlog. */
export async function findTenantFields(
  tx: Transaction,
  name: string,
): Promise<TenantFields | null> {
  const row = await selectTenants(tx).where("name", "=", name).executeTakeFirst();
  return row ? fieldsOf(row) : null;
}

export async function listTenants(
  tx: Transaction,
  { search, ...page }: z.output<typeof tenantQuery>,
): Promise<Page<Tenant>> {
  const query = selectTenants(tx).$if(search !== undefined, (all) =>
    all.where(matching(search ?? "")),
  );
  const { data, nextCursor } = await readPage(query, page, BY_POSITION, (row) => row);
  return { data: await withUsage(tx, data), nextCursor };
}

export function noSuchTenant(name: string): ReknockError {
  return new ReknockError("not_found", `There is no tenant ${quote(name)}. Check the name.`);
}

export function selectTenants(tx: Transaction) {
  return tx.db.selectFrom("tenants").selectAll().where(visible(tx, "tenants"));
}

/** The text as typed is tried too, because the upgrade's `lower` knows only ASCII. */
function matching(search: string) {
  const contains = (text: string) =>
    sql<boolean>`search_text like ${`%${text.replace(/[%_!]/g, "!$&")}%`} escape '!'`;
  const asciiLower = search.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const spellings = [...new Set([search.toLowerCase(), asciiLower])];
  return sql<boolean>`(${sql.join(spellings.map(contains), sql` or `)})`;
}

/** Counted for one page at a time, after the page is known. */
async function withUsage(tx: Transaction, rows: TenantRow[]): Promise<Tenant[]> {
  const count = (from: ReturnType<typeof sql>) => sql<number>`(select count(*) from ${from})`;
  const inState = (state: string) =>
    count(sql`
    destinations cross join destination_lanes
    where destinations.tenant = tenants.name and destination_lanes.id = destinations.lane_id
      and ${healthState(tx.now)} = ${state}`);

  const counts = await tx.db
    .selectFrom("tenants")
    .select([
      "name",
      count(sql`destinations where tenant = tenants.name`).as("destinations"),
      sql<number>`(
        select cast(coalesce(sum(${count(sql`delivery_queue where lane_id = destinations.lane_id`)}), 0) as bigint)
        from destinations where tenant = tenants.name)`.as("backlog"),
      count(sql`deliveries where tenant = tenants.name and status = 'dead'`).as("deadLetters"),
      inState("failing").as("failing"),
      inState("degraded").as("degraded"),
    ])
    .where(
      tx.dialect.inList(
        "name",
        rows.map(({ name }) => name),
      ),
    )
    .execute();
  const countsByName = new Map(counts.map(({ name, ...own }) => [name, own]));

  return rows.flatMap((row) => {
    const own = countsByName.get(row.name);
    if (!own) return [];

    const { failing, degraded, ...usage } = own;
    return [{ ...toProfile(row), usage, health: { failing, degraded } }];
  });
}

export function toProfile(row: TenantRow): TenantProfile {
  return {
    name: row.name,
    ...fieldsOf(row),
    status: row.isErasing ? "erasing" : "active",
    createdAt: formatTime(row.createdAt),
    updatedAt: formatTime(row.updatedAt ?? row.createdAt),
  };
}

export function fieldsOf(row: TenantRow): TenantFields {
  const { displayName, eventsPerSecond, maxDestinations, maxConcurrency, retention } = row;
  const limits = { eventsPerSecond, destinations: maxDestinations, concurrency: maxConcurrency };
  return { alias: row.alias, displayName, metadata: JSON.parse(row.metadata), limits, retention };
}
