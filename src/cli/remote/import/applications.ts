import { z } from "zod";
import {
  applicationIn,
  idsOf,
  namesOf,
  toTenantFields,
  toTenantPatch,
} from "../../../http/svix/shapes/application.ts";
import { quote, wrongState } from "../../../model/errors.ts";
import type { Tenant } from "../../../model/tenant.ts";
import { parse } from "../../../model/validation.ts";
import { type ImportContext, isEmptyPatch, labelOf } from "./context.ts";
import { copyEndpoints } from "./endpoints.ts";
import type { Note, Outcome } from "./report.ts";

const APPLICATIONS_AT_ONCE = 8;

const applicationOut = applicationIn.extend({ id: z.string() });

type Application = z.output<typeof applicationOut>;

/** The gateway's tenants, each under its name and its alias. */
type Tenants = Map<string, Tenant>;

export async function copyApplications(context: ImportContext): Promise<void> {
  const tenants: Tenants = new Map();
  for await (const tenant of context.client.tenants.iterate()) {
    tenants.set(tenant.name, tenant);
    if (tenant.alias !== null && !tenants.has(tenant.alias)) tenants.set(tenant.alias, tenant);
  }

  for await (const page of context.svix.pages("/app")) {
    const waiting = each(page);
    async function keepCopying(): Promise<void> {
      for (const item of waiting) await copyWithEndpoints(context, item, tenants);
    }
    await Promise.all(Array.from({ length: APPLICATIONS_AT_ONCE }, keepCopying));
  }
}

/** Unlike an array's iterator, a generator ends for all of its readers when one of them fails. */
function* each(items: unknown[]): Generator<unknown> {
  yield* items;
}

async function copyWithEndpoints(context: ImportContext, item: unknown, tenants: Tenants) {
  const outcome = await context.report.record("applications", labelOf(item), (note) =>
    copyApplication(context, parse(applicationOut, item), tenants, note),
  );
  if (outcome === "refused") return;

  const application = parse(applicationOut, item);
  const { name } = tenantOf(application, tenants) ?? namesOf(application.id, application.uid);
  await copyEndpoints(context, application.id, name);
}

async function copyApplication(
  { client, isDryRun }: ImportContext,
  application: Application,
  tenants: Tenants,
  note: Note,
): Promise<Outcome> {
  const names = namesOf(application.id, application.uid);
  const before = tenantOf(application, tenants);
  if (application.throttleRate ?? application.rateLimit) {
    note("Its rate limit has no effect here. Set one on each endpoint, or limit its concurrency.");
  }

  if (!before) {
    if (!isDryRun) await client.tenants.put(names.name, toTenantFields(application, names));
    return "created";
  }

  const patch = toTenantPatch(application, before);
  // A tenant that was first used through the native API gains the application's id.
  if (idsOf(before).id !== application.id) patch.alias = application.id;
  if (isEmptyPatch(patch)) return "unchanged";
  if (!isDryRun) await client.tenants.update(before.name, patch);
  return "updated";
}

/** Throws if the `uid` is that of another application, whose customer may be someone else. */
function tenantOf({ id, uid }: Application, tenants: Tenants): Tenant | undefined {
  const tenant = tenants.get(id) ?? tenants.get(uid ?? id);
  if (!tenant || tenant.alias === null || idsOf(tenant).id === id) return tenant;

  throw wrongState(
    `Its uid is that of the application ${quote(idsOf(tenant).id)} here. ` +
      "Delete that one, or change the uid in Svix.",
  );
}
