import { setTimeout as sleep } from "node:timers/promises";
import { invalidField } from "../model/errors.ts";
import { tenant as tenantField } from "../model/fields.ts";
import { type IdempotencyOptions, toRequestKey } from "../model/idempotency.ts";
import { mergePatch } from "../model/merge-patch.ts";
import type { Page } from "../model/page.ts";
import type {
  Tenant,
  TenantFields,
  TenantInput,
  TenantPatch,
  TenantProfile,
  TenantQuery,
} from "../model/tenant.ts";
import { tenantInput, tenantPatch, tenantQuery, withBlanks } from "../model/tenant.ts";
import { parse } from "../model/validation.ts";
import { assertUnconfined, tenantToWrite } from "../operations/access/confinement.ts";
import type { Store } from "../operations/store.ts";
import { noSuchTenant } from "../operations/tenants/tenants.ts";
import { CACHE_TTL_MS } from "./keys.ts";

export class Tenants {
  readonly #store: Store;
  readonly #onErasing: () => void;

  constructor(store: Store, onErasing: () => void) {
    this.#store = store;
    this.#onErasing = onErasing;
  }

  async get(name: string): Promise<Tenant> {
    return this.#store.getTenant(parseName(name));
  }

  async list(query: TenantQuery = {}): Promise<Page<Tenant>> {
    return this.#store.listTenants(parse(tenantQuery, query));
  }

  /** Creates the tenant, or replaces all that can be set on it. */
  async put(name: string, input: TenantInput = {}): Promise<Tenant> {
    return (await putTenant(this.#store, name, input)).tenant;
  }

  /** Applies a JSON merge patch, in which `null` restores a default or removes a key of `metadata`. */
  async update(name: string, input: TenantPatch): Promise<Tenant> {
    const patch = parse(tenantPatch, input);
    assertSameName(patch, name);

    const { tenant } = await save(this.#store, name, (before) => {
      if (!before) throw noSuchTenant(name);
      return withBlanks(parse(tenantInput, mergePatch(before, patch)));
    });
    return tenant;
  }

  /**
   * Starts erasing all that is the tenant's. It resolves once no running gateway takes the tenant's
   * keys, links, sources or events. The erasure is done when `get` no longer finds the tenant.
   */
  async delete(name: string): Promise<void> {
    assertUnconfined(this.#store.principal, "A tenant's key cannot erase a tenant.");
    await this.#store.beginErasure(parseName(name));
    this.#onErasing();
    await sleep(CACHE_TTL_MS);
  }
}

/** A tenant's key cannot change the limits or the retention, so what it leaves out of those is kept. */
export async function putTenant(store: Store, name: string, input: TenantInput) {
  const parsed = parse(tenantInput, input);
  const isByTenant = store.principal.tenant !== null;
  tenantToWrite(store.principal, name);

  return save(store, name, (before) => {
    const kept = isByTenant && before && { limits: before.limits, retention: before.retention };
    return withBlanks({ alias: before?.alias, ...kept, ...parsed });
  });
}

/** Refuses a name that is in use. `request` is what a repeat of the idempotency key must equal. */
export function createTenant(
  store: Store,
  name: string,
  input: TenantInput,
  options: IdempotencyOptions,
  request: unknown,
): Promise<TenantProfile> {
  const fields = withBlanks(parse(tenantInput, input));
  tenantToWrite(store.principal, name);

  const scope = { action: "tenant.create", tenant: store.principal.tenant } as const;
  return store.createTenant(parseName(name), fields, toRequestKey(options, scope, request));
}

/** Reads, changes and writes, and retries if another writer changed the tenant in between. */
async function save(
  store: Store,
  name: string,
  fieldsFrom: (before: TenantFields | null) => TenantFields,
): Promise<{ tenant: Tenant; isNew: boolean }> {
  const before = await store.findTenantFields(parseName(name));
  const isSaved = await store.saveTenant(name, fieldsFrom(before), before);
  if (!isSaved) return save(store, name, fieldsFrom);
  return { tenant: await store.getTenant(name), isNew: before === null };
}

function assertSameName(patch: { name?: unknown }, name: string): void {
  if (patch.name && patch.name !== name)
    throw invalidField(["name"], "cannot change. Set displayName instead");
}

export function parseName(name: unknown): string {
  return parse(tenantField, name, { subject: "The tenant" });
}
