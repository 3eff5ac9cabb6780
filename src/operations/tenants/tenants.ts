import { sql } from "kysely";
import type { z } from "zod";
import type { TenantRow } from "../../db/access-tables.ts";
import { readPage } from "../../db/paging.ts";
import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import type { Page } from "../../model/page.ts";
import type { Tenant, TenantFields, tenantQuery } from "../../model/tenant.ts";
import { formatTime } from "../../model/time.ts";
import { audit } from "../access/audit-log.ts";
import { assertUnconfined, visible } from "../access/confinement.ts";
import { lockTenant, useExactTenant } from "../access/tenant-use.ts";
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

/** False if the tenant is no longer as in `basis`, which is null for a tenant that did not exist. */
export async function saveTenant(
  tx: Transaction,
  name: string,
  fields: TenantFields,
  basis: TenantFields | null,
): Promise<boolean> {
  const existing = await lockTenant(tx, name);
  const before = existing ? fieldsOf(existing) : null;
  if (JSON.stringify(before) !== JSON.stringify(basis)) return false;

  const changes = changesBetween(before, fields);
  if (changes.limits || changes.retention) {
    assertUnconfined(tx.principal, "A tenant's key cannot change its limits or its retention.");
  }

  const row = await useExactTenant(tx, name);
  const { displayName, metadata, limits, retention } = fields;
  await tx.db
    .updateTable("tenants")
    .set({
      displayName,
      searchText: `${name}\n${displayName}`.toLowerCase(),
      metadata: JSON.stringify(metadata),
      eventsPerSecond: limits.eventsPerSecond,
      maxDestinations: limits.destinations,
      maxConcurrency: limits.concurrency,
      retention,
      retentionDueAt: retention === null || retention === "forever" ? null : tx.now,
      // What was borrowed at the old rate is not held against the new one.
      ratePaidUntil: limits.eventsPerSecond === row.eventsPerSecond ? row.ratePaidUntil : 0,
    })
    .where("name", "=", name)
    .execute();

  const action = before ? "tenant.update" : "tenant.create";
  await audit(tx, { action, resourceId: name, tenant: name, changes });
  return true;
}

export function noSuchTenant(name: string): ReknockError {
  return new ReknockError("not_found", `There is no tenant ${quote(name)}. Check the name.`);
}

function selectTenants(tx: Transaction) {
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
    const status = row.isErasing ? "erasing" : "active";
    const createdAt = formatTime(row.createdAt);
    return [
      { name: row.name, ...fieldsOf(row), status, usage, health: { failing, degraded }, createdAt },
    ];
  });
}

function fieldsOf(row: TenantRow): TenantFields {
  const { displayName, eventsPerSecond, maxDestinations, maxConcurrency, retention } = row;
  const limits = { eventsPerSecond, destinations: maxDestinations, concurrency: maxConcurrency };
  return { displayName, metadata: JSON.parse(row.metadata), limits, retention };
}
