import { z } from "zod";
import type { Api } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";
import {
  createApplication,
  getOrCreateApplication,
  withUidOfPath,
} from "./application-creation.ts";
import { findApplication, findOrCreate, findTenant } from "./lookups.ts";
import { orderedPageQuery, readList } from "./paging.ts";
import {
  applicationIn,
  applicationPatch,
  applicationUpdate,
  toApplication,
  toTenantPatch,
} from "./shapes/application.ts";
import { flag, appParams as params } from "./shapes/fields.ts";
import { patched } from "./shapes/patches.ts";

const listQuery = orderedPageQuery("ascending").extend({
  exclude_apps_with_no_endpoints: flag(false),
  exclude_apps_with_disabled_endpoints: flag(false),
});

const createQuery = z.object({ get_if_exists: flag(false) });

export function applicationRoutes(api: Api): void {
  api.get(
    "/app",
    { config: { scope: "read" }, schema: { querystring: listQuery } },
    ({ gateway, query }) => {
      const filter = {
        hasDestinations: query.exclude_apps_with_no_endpoints,
        isNotAllDisabled: query.exclude_apps_with_disabled_endpoints,
      };
      return readList(query, {
        read: (range) => gateway.listings.tenants(filter, range),
        show: toApplication,
      });
    },
  );

  api.post(
    "/app",
    { schema: { querystring: createQuery, headers: idempotencyHeaders, body: applicationIn } },
    async ({ gateway, query, headers, body }, reply) => {
      const options = readIdempotency(headers);
      const { found, isNew } = query.get_if_exists
        ? await getOrCreateApplication(gateway, body, options)
        : { found: await createApplication(gateway, body, options), isNew: true };
      return reply.status(isNew ? 201 : 200).send(toApplication(found));
    },
  );

  api.get(
    "/app/:app",
    { config: { scope: "read" }, schema: { params } },
    async ({ gateway, params }) => toApplication(await findApplication(gateway, params)),
  );

  api.put(
    "/app/:app",
    { schema: { params, body: applicationUpdate } },
    async ({ gateway, params, body }, reply) => {
      const { found, isNew } = await findOrCreate(
        () => gateway.listings.findTenant(params.app),
        () => createApplication(gateway, withUidOfPath(body, params.app)),
      );
      if (isNew) return reply.status(201).send(toApplication(found));
      return toApplication(await gateway.tenants.update(found.name, toTenantPatch(body, found)));
    },
  );

  api.patch(
    "/app/:app",
    { schema: { params, body: applicationPatch } },
    async ({ gateway, params, body }) => {
      const before = await findApplication(gateway, params);
      const patch = toTenantPatch(patched(toApplication(before), body), before);
      return toApplication(await gateway.tenants.update(before.name, patch));
    },
  );

  api.delete(
    "/app/:app",
    { config: { refusesTenantKeys: true }, schema: { params } },
    async ({ gateway, params }, reply) => {
      await gateway.tenants.delete(await findTenant(gateway, params));
      return reply.status(204).send();
    },
  );
}
