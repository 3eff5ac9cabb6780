import type { Transaction } from "../../db/transaction.ts";
import { changesBetween } from "../../model/changes.ts";
import { quote, wrongState } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";
import type { TenantFields, TenantProfile } from "../../model/tenant.ts";
import { audit } from "../access/audit-log.ts";
import { assertUnconfined } from "../access/confinement.ts";
import { runIdempotently } from "../access/request-keys.ts";
import { beingErased, lockTenant, useExactTenant } from "../access/tenant-use.ts";
import { fieldsOf, noSuchTenant, selectTenants, toProfile } from "./tenants.ts";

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

  await writeFields(tx, name, fields, before);
  return true;
}

/** Refuses a name that is in use. A repeat of `requestKey` gets the tenant that it first created. */
export function createTenant(
  tx: Transaction,
  name: string,
  fields: TenantFields,
  requestKey: RequestKey | null,
): Promise<TenantProfile> {
  async function find(id: string) {
    const query = selectTenants(tx).where("name", "=", id).where("isErasing", "=", 0);
    const row = await query.executeTakeFirst();
    return row && { ...toProfile(row), id };
  }

  return runIdempotently(
    tx,
    requestKey,
    async () => {
      await insertTenant(tx, name);
      await writeFields(tx, name, fields, null);
      const created = await find(name);
      if (!created) throw noSuchTenant(name);
      return created;
    },
    find,
  );
}

/** If two requests create one name, the second insert fails and the engine runs it again. */
async function insertTenant(tx: Transaction, name: string): Promise<void> {
  if ((await lockTenant(tx, name))?.isErasing) throw beingErased(name);
  await assertNameFree(tx, name, null);
  await tx.db.insertInto("tenants").values({ name, searchText: "", createdAt: tx.now }).execute();
}

async function assertNameFree({ db }: Transaction, wanted: string, owner: string | null) {
  const users = await db
    .selectFrom("tenants")
    .select("name")
    .where((eb) => eb("name", "=", wanted).or("alias", "=", wanted))
    .execute();
  if (users.every(({ name }) => name === owner)) return;
  throw wrongState(
    `${quote(wanted)} already names a tenant. Use that one, or choose another name.`,
  );
}

async function writeFields(
  tx: Transaction,
  name: string,
  fields: TenantFields,
  before: TenantFields | null,
): Promise<void> {
  const changes = changesBetween(before, fields);
  if (changes.limits || changes.retention) {
    assertUnconfined(tx.principal, "A tenant's key cannot change its limits or its retention.");
  }

  if (changes.alias) {
    // A tenant could otherwise take the name under which the operator will send to another.
    assertUnconfined(tx.principal, "A tenant's key cannot change its alias.");
    if (fields.alias !== null) await assertNameFree(tx, fields.alias, name);
  }

  const row = await useExactTenant(tx, name);
  const { alias, displayName, metadata, limits, retention } = fields;
  await tx.db
    .updateTable("tenants")
    .set({
      alias,
      displayName,
      searchText: [name, displayName, alias].join("\n").toLowerCase(),
      metadata: JSON.stringify(metadata),
      eventsPerSecond: limits.eventsPerSecond,
      maxDestinations: limits.destinations,
      maxConcurrency: limits.concurrency,
      retention,
      retentionDueAt: retention === null || retention === "forever" ? null : tx.now,
      // What was borrowed at the old rate is not held against the new one.
      ratePaidUntil: limits.eventsPerSecond === row.eventsPerSecond ? row.ratePaidUntil : 0,
      updatedAt: tx.now,
    })
    .where("name", "=", name)
    .execute();

  const action = before ? "tenant.update" : "tenant.create";
  await audit(tx, { action, resourceId: name, tenant: name, changes });
}
