import { type Expression, type SqlBool, sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import { isPortalSource, TENANT_ALERTS } from "../../model/built-in-sources.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { OPERATOR_FIELDS } from "../../model/operator-fields.ts";
import type { Principal } from "../../model/principal.ts";
import { DEFAULT_TENANT } from "../../model/topics.ts";

// This file confines a principal to its tenant, for reads and for writes.
//
// - A query on behalf of a caller includes `visible`. A change first finds its row through such a
//   query. A row that is not visible does not exist: lists omit it, and its id is not found.
// - A write that creates something takes its tenant from `tenantToWrite`.

type Table = keyof typeof VISIBLE_TO_PORTAL;
type Conditions = Record<Table, (tenant: string) => Expression<SqlBool>>;

// A portal sees only what was sent to its tenant through the API, and the tenant's own alerts.
// Inbound webhooks and `system` alerts are the operator's, even when they are filed under that
// tenant. So it does not see a destination that subscribes to them, nor that destination's
// deliveries: `api_only` is 0 for those. Nor does it see an event that went only to such destinations.
const VISIBLE_TO_PORTAL = {
  destinations: (tenant: string) =>
    sql<SqlBool>`destinations.tenant = ${tenant} and destinations.api_only = 1`,
  events: (tenant: string) => sql<SqlBool>`
    events.tenant = ${tenant} and events.source in ('api', 'system:tenant')
    and (events.deliveries = 0
      or (select 1 ${deliveriesOfEvent(portalDeliveries(tenant))} limit 1) is not null)`,
  deliveries: portalDeliveries,
  sources: (_tenant: string) => sql<SqlBool>`1 = 0`,
  replays: (tenant: string) =>
    sql<SqlBool>`bulk_replays.tenant = ${tenant} and bulk_replays.is_by_key = 0`,
  jobs: (_tenant: string) => sql<SqlBool>`1 = 0`,
  portalLinks: (_tenant: string) => sql<SqlBool>`1 = 0`,
  tenants: (_tenant: string) => sql<SqlBool>`1 = 0`,
  auditLog: (_tenant: string) => sql<SqlBool>`1 = 0`,
};

/** The condition for a destination that gets the alerts of every tenant. */
export const HEARS_ALL_TENANTS = sql<SqlBool>`(destinations.api_only = 0 and (
  select 1 from subscriptions
  where subscriptions.lane_id = destinations.lane_id and substr(topic, 1, 7) = 'system '
  limit 1) is not null)`;

// A tenant's key sees all that is the tenant's, except what carries `system` alerts: those tell of
// other tenants. Nor does it see the audit log of an erased tenant that had the same name.
const VISIBLE_TO_KEY: Conditions = {
  destinations: (tenant) => sql`destinations.tenant = ${tenant} and not ${HEARS_ALL_TENANTS}`,
  events: (tenant) => sql`events.tenant = ${tenant} and events.source <> 'system'`,
  deliveries: (tenant) => sql`
    deliveries.tenant = ${tenant}
    and (deliveries.api_only = 1
      or (select source from events as own where own.id = deliveries.event_id) <> 'system')
    and deliveries.destination_id not in
      (select id from destinations where tenant = ${tenant} and ${HEARS_ALL_TENANTS})`,
  sources: (tenant) => sql`inbound_sources.tenant = ${tenant}`,
  replays: (tenant) => sql`bulk_replays.tenant = ${tenant}`,
  jobs: (tenant) => sql`bulk_jobs.tenant = ${tenant}`,
  portalLinks: (tenant) => sql`portal_tokens.tenant = ${tenant}`,
  tenants: (tenant) => sql`tenants.name = ${tenant}`,
  auditLog: (tenant) => sql`
    audit_entries.tenant = ${tenant} and audit_entries.is_operator_only = 0
    and audit_entries.at >= (select created_at from tenants where name = ${tenant})`,
};

function portalDeliveries(tenant: string): Expression<SqlBool> {
  return sql`
    deliveries.tenant = ${tenant} and deliveries.api_only = 1
    and deliveries.destination_id not in
      (select id from destinations where tenant = ${tenant} and api_only = 0)`;
}

/** `coalesce` keeps the planner on the index by event, and off the one by tenant. */
function deliveriesOfEvent(condition: Expression<SqlBool>) {
  return sql`
    from deliveries where deliveries.event_id = events.id and coalesce(${condition}, false)`;
}

/** The number of an event's deliveries that the transaction's principal may know of. */
export function visibleDeliveryCount(tx: Pick<Transaction, "principal">) {
  return tx.principal.tenant === null
    ? sql<number>`events.deliveries`
    : sql<number>`(select count(*) ${deliveriesOfEvent(visible(tx, "deliveries"))})`;
}

/** The SQL condition for the rows of a table that the transaction's principal may see. */
export function visible(
  { principal: { role, tenant } }: Pick<Transaction, "principal">,
  table: Table,
): Expression<SqlBool> {
  if (tenant === null) return sql<SqlBool>`1 = 1`;
  return (role === "portal" ? VISIBLE_TO_PORTAL : VISIBLE_TO_KEY)[table](tenant);
}

export function isOwnTenant({ tenant }: Principal, name: string): boolean {
  return tenant === null || tenant === name;
}

/** The tenant of a new event or destination. Throws if the caller names one that is not its own. */
export function tenantToWrite(
  { role, tenant }: Principal,
  named: string | null | undefined,
): string {
  if (tenant === null) return named ?? DEFAULT_TENANT;
  if ((named ?? tenant) === tenant) return tenant;
  throw forbidden(
    `This ${role === "portal" ? "token" : "key"} is for ${quote(tenant)}. Leave out tenant.`,
  );
}

type DestinationFields = { [Field in (typeof OPERATOR_FIELDS)[number]]?: unknown } & {
  tenant?: string | null;
  sources?: string[] | null;
};

/** Throws if the principal may not set one of these fields of a destination. */
export function assertMaySet(principal: Principal, fields: DestinationFields): void {
  const field = OPERATOR_FIELDS.find((name) => fields[name] !== undefined);
  if (field) assertOperator(principal, `Only the operator can set ${field}. Leave it out.`);
  tenantToWrite(principal, fields.tenant);

  if (fields.sources?.some((source) => !isPortalSource(source))) {
    assertOperator(
      principal,
      `Only the operator can set sources other than "api" and "${TENANT_ALERTS}".`,
    );
  }
  if (fields.sources?.includes("system")) {
    const remedy = `For this tenant's own, use "${TENANT_ALERTS}".`;
    assertUnconfined(principal, `The source "system" has the alerts of every tenant. ${remedy}`);
  }
}

/** Refuses a key's bulk action on another tenant. A portal's filter just matches nothing. */
export function assertOwnFilter(principal: Principal, { tenant }: { tenant?: string }): void {
  if (principal.role !== "portal") tenantToWrite(principal, tenant);
}

/** Refuses a portal or a tenant's key with `message`. */
export function assertUnconfined({ tenant }: Principal, message: string): void {
  if (tenant !== null) throw forbidden(message);
}

/** Refuses a portal with `message`. */
export function assertOperator({ role }: Principal, message: string): void {
  if (role === "portal") throw forbidden(message);
}

function forbidden(message: string): ReknockError {
  return new ReknockError("forbidden", message);
}
