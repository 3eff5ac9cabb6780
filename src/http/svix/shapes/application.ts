import { randomBytes } from "node:crypto";
import { z } from "zod";
import { invalidField, quote } from "../../../model/errors.ts";
import { line, tenant as tenantName } from "../../../model/fields.ts";
import { mergePatchBetween } from "../../../model/merge-patch.ts";
import type { TenantFields, TenantPatch, TenantProfile } from "../../../model/tenant.ts";
import { assertUid, rateLimit, uid } from "./fields.ts";
import { extrasOf, textEntriesOf, textMetadata, toMetadata } from "./metadata.ts";
import { changedFields } from "./patches.ts";

// An application is a tenant. It has an id and perhaps a `uid`, and a tenant has a name and perhaps
// an alias. The name is the `uid` if there was one at the start, and otherwise the id.

const APPLICATION_ID = /^app_[0-9A-Za-z]{27}$/;

const extras = z.object({ rateLimit: rateLimit.optional() });

export const applicationIn = z.object({
  name: line(200),
  uid: uid.nullish(),
  metadata: textMetadata.nullish(),
  rateLimit: rateLimit.nullish(),
  throttleRate: rateLimit.nullish(),
});

/** A tenant's name is read as its `uid`, and can be written back even if Svix would not allow it. */
export const applicationUpdate = applicationIn.extend({ uid: tenantName.nullish() });

export const applicationPatch = applicationUpdate.partial();

export type ApplicationIn = z.output<typeof applicationIn>;

type Named = Pick<TenantProfile, "name" | "alias">;

export function newApplicationId(): string {
  return `app_${randomBytes(14).toString("hex").slice(1)}`;
}

/** The name and alias of a new tenant. */
export function namesOf(id: string, ownUid: string | null | undefined): Named {
  return ownUid && ownUid !== id ? { name: ownUid, alias: id } : { name: id, alias: null };
}

export function idsOf({ name, alias }: Named): { id: string; uid: string | null } {
  if (alias !== null && APPLICATION_ID.test(alias)) return { id: alias, uid: name };
  return { id: name, uid: APPLICATION_ID.test(name) ? alias : name };
}

export function toApplication(tenant: TenantProfile) {
  const { rateLimit = null } = extrasOf(tenant.metadata, extras);
  return {
    ...idsOf(tenant),
    name: tenant.displayName || tenant.name,
    metadata: textEntriesOf(tenant.metadata),
    rateLimit,
    throttleRate: rateLimit,
    createdAt: tenant.createdAt,
    updatedAt: tenant.updatedAt,
  };
}

/** What an application sets of its tenant. */
export function toTenantFields(
  input: ApplicationIn,
  before: Named & Partial<TenantFields>,
): Pick<TenantFields, "alias" | "displayName" | "metadata"> {
  return {
    alias: aliasFor(input.uid ?? null, before),
    displayName: input.name,
    metadata: toMetadata(before.metadata ?? {}, input.metadata ?? {}, {
      rateLimit: input.throttleRate ?? input.rateLimit,
    }),
  };
}

/** The merge patch that makes a tenant this application. */
export function toTenantPatch(input: ApplicationIn, before: TenantProfile): TenantPatch {
  const fields = toTenantFields(input, before);
  return {
    ...changedFields(before, fields),
    metadata: mergePatchBetween(before.metadata, fields.metadata),
  };
}

function aliasFor(wantedUid: string | null, tenant: Named): string | null {
  if (wantedUid === tenant.name) return tenant.alias;
  if (wantedUid !== tenant.alias) assertUid(wantedUid);
  if (idsOf(tenant).uid !== tenant.name) return wantedUid;
  if (wantedUid === null) return tenant.alias;

  throw invalidField(
    ["uid"],
    `cannot change from ${quote(tenant.name)}, which is the tenant's name. Create a new application`,
  );
}
