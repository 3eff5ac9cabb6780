import { type Expression, type SqlBool, sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import { OPERATOR_FIELDS } from "../../model/operator-fields.ts";
import type { Principal } from "../../model/principal.ts";
import { DEFAULT_TENANT } from "../../model/topics.ts";

// This file confines a principal to its tenant, for reads and for writes.
//
// - A query on behalf of a caller includes `visible`. A change first finds its row through such a
//   query. A row that is not visible does not exist: lists omit it, and its id is not found.
// - A write that creates something takes its tenant from `tenantToWrite`.

// A tenant sees only what was sent to it through the API. Inbound webhooks and alerts are the
// operator's own, even when they are filed under that tenant. So it does not see a destination that
// subscribes to them, nor that destination's deliveries: `api_only` is 0 for those.
// Nor does it see an event that went only to such destinations.
const VISIBLE_TO_TENANT = {
  destinations: (tenant: string) =>
    sql<SqlBool>`destinations.tenant = ${tenant} and destinations.api_only = 1`,
  events: (tenant: string) => sql<SqlBool>`
    events.tenant = ${tenant} and events.source = 'api'
    and (events.deliveries = 0 or (select 1 ${deliveriesOfEvent(tenant)} limit 1) is not null)`,
  deliveries: visibleDeliveries,
  queue: (tenant: string) => sql<SqlBool>`
    delivery_queue.lane_id in
      (select lane_id from destinations where tenant = ${tenant} and api_only = 1)`,
  replays: (tenant: string) => sql<SqlBool>`bulk_replays.tenant = ${tenant}`,
};

function visibleDeliveries(tenant: string): Expression<SqlBool> {
  return sql`
    deliveries.tenant = ${tenant} and deliveries.api_only = 1
    and deliveries.destination_id not in
      (select id from destinations where tenant = ${tenant} and api_only = 0)`;
}

/** `coalesce` keeps the planner on the index by event, and off the one by tenant. */
function deliveriesOfEvent(tenant: string) {
  return sql`
    from deliveries
    where deliveries.event_id = events.id and coalesce(${visibleDeliveries(tenant)}, false)`;
}

/** The number of an event's deliveries that the transaction's principal may know of. */
export function visibleDeliveryCount({ principal: { tenant } }: Pick<Transaction, "principal">) {
  return tenant === null
    ? sql<number>`events.deliveries`
    : sql<number>`(select count(*) ${deliveriesOfEvent(tenant)})`;
}

/** The SQL condition for the rows of a table that the transaction's principal may see. */
export function visible(
  { principal: { tenant } }: Pick<Transaction, "principal">,
  table: keyof typeof VISIBLE_TO_TENANT,
): Expression<SqlBool> {
  return tenant === null ? sql<SqlBool>`1 = 1` : VISIBLE_TO_TENANT[table](tenant);
}

/** The tenant of a new event or destination. Throws if the caller names one that is not its own. */
export function tenantToWrite({ tenant }: Principal, named: string | null | undefined): string {
  if (tenant === null) return named ?? DEFAULT_TENANT;
  if ((named ?? tenant) === tenant) return tenant;
  throw forbidden(`This token is for ${quote(tenant)}. Leave out tenant.`);
}

type DestinationFields = { [Field in (typeof OPERATOR_FIELDS)[number]]?: unknown } & {
  tenant?: string | null;
};

/** Throws if the principal may not set one of these fields of a destination. */
export function assertMaySet(principal: Principal, fields: DestinationFields): void {
  const field = OPERATOR_FIELDS.find((name) => fields[name] !== undefined);
  if (field) assertOperator(principal, `Only the operator can set ${field}. Leave it out.`);
  tenantToWrite(principal, fields.tenant);
}

/** Refuses a portal with `message`. */
export function assertOperator({ role }: Principal, message: string): void {
  if (role === "portal") throw forbidden(message);
}

function forbidden(message: string): ReknockError {
  return new ReknockError("forbidden", message);
}
