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

  const tenantNamesById = new Map<string, string>();
  await forEachListed(context.svix.pages("/app"), (item) =>
    context.report.record("applications", labelOf(item), async (note) => {
      const application = parse(applicationOut, item);
      const before = tenantOf(application, tenants);
      const outcome = await copyApplication(context, application, before, note);
      const { name } = before ?? namesOf(application.id, application.uid);
      tenantNamesById.set(application.id, name);
      return outcome;
    }),
  );

  // Listing again saves a request to Svix for each application that has no endpoints. A server
  // that does not know the filter lists them all.
  const withEndpoints = context.svix.pages("/app", { exclude_apps_with_no_endpoints: "true" });
  await forEachListed(withEndpoints, async (item) => {
    const { id } = Object(item);
    const name = tenantNamesById.get(id);
    if (name !== undefined) await copyEndpoints(context, id, name);
  });
}

async function forEachListed(
  pages: AsyncIterable<unknown[]>,
  copy: (item: unknown) => Promise<unknown>,
): Promise<void> {
  for await (const page of pages) {
    const waiting = each(page);
    async function keepCopying(): Promise<void> {
      for (const item of waiting) await copy(item);
    }
    await Promise.all(Array.from({ length: APPLICATIONS_AT_ONCE }, keepCopying));
  }
}

/** Unlike an array's iterator, a generator ends for all of its readers when one of them fails. */
function* each(items: unknown[]): Generator<unknown> {
  yield* items;
}

async function copyApplication(
  { client, isDryRun }: ImportContext,
  application: Application,
  before: Tenant | undefined,
  note: Note,
): Promise<Outcome> {
  const names = namesOf(application.id, application.uid);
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
