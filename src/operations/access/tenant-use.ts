import { sql } from "kysely";
import type { TenantRow } from "../../db/rows/access.ts";
import type { Transaction } from "../../db/transaction.ts";
import { invalidField, quote, type ReknockError, wrongState } from "../../model/errors.ts";

// A tenant exists from its first use, and cannot be used while it is being erased.

/** Creates those that are missing. Sorting keeps two transactions from deadlocking. */
export async function insertTenants({ dialect, now }: Transaction, names: string[]): Promise<void> {
  const text = `
    insert into tenants (name, search_text, created_at) values ($1, $2, $3) on conflict do nothing`;
  for (const name of names.toSorted()) await dialect.change(text, [name, name.toLowerCase(), now]);
}

/** Call this before storing anything for the tenant. It locks the tenant's row until the commit. */
export async function useTenant(tx: Transaction, name: string): Promise<TenantRow> {
  const row = await lockTenant(tx, name);
  if (row?.isErasing) throw beingErased(name);
  if (row) return row;

  await insertTenants(tx, [name]);
  return useTenant(tx, name);
}

/**
 * The same for a name that grants access or sets limits. It is not trimmed, because a link or a key
 * could then be for another customer.
 */
export async function useExactTenant(tx: Transaction, name: string): Promise<TenantRow> {
  if (name === name.trim() || (await lockTenant(tx, name))) return useTenant(tx, name);

  throw invalidField(
    ["tenant"],
    `${quote(name)} starts or ends with a space, and has no destination or event. Remove the space`,
  );
}

/** Locks with an update that changes nothing, because SQLite has no `select … for update`. */
export function lockTenant({ db }: Transaction, name: string): Promise<TenantRow | undefined> {
  return db
    .updateTable("tenants")
    .set({ isErasing: sql`is_erasing` })
    .where("name", "=", name)
    .returningAll()
    .executeTakeFirst();
}

/** The condition that ends a tenant's keys, links and sources as soon as its erasure begins. */
export function isNotErasing(table: "access_keys" | "portal_tokens" | "inbound_sources") {
  return sql<boolean>`not exists (select 1 from tenant_erasures where id = ${sql.table(table)}.tenant)`;
}

export function beingErased(name?: string): ReknockError {
  const tenant = name === undefined ? "The tenant" : `The tenant ${quote(name)}`;
  return wrongState(`${tenant} is being erased. Its name can be used again when that is done.`);
}
