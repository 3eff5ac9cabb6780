import { z } from "zod";
import { tenant } from "../../model/fields.ts";
import { pageOf } from "../../model/page.ts";
import {
  erasureSchema,
  tenantInput,
  tenantPatch,
  tenantQuery,
  tenantSchema,
} from "../../model/tenant.ts";
import type { Api } from "../api.ts";

const tags = ["Tenants"];
const params = z.object({ name: tenant });

export function tenantRoutes(api: Api): void {
  api.get(
    "/tenants",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listTenants",
        summary: "List tenants",
        querystring: tenantQuery,
        response: { 200: pageOf(tenantSchema) },
      },
    },
    ({ gateway, query }) => gateway.tenants.list(query),
  );

  api.get(
    "/tenants/:name",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "getTenant",
        summary: "Read a tenant, with its usage",
        params,
        response: { 200: tenantSchema },
      },
    },
    ({ gateway, params }) => gateway.tenants.get(params.name),
  );

  api.put(
    "/tenants/:name",
    {
      schema: {
        tags,
        operationId: "putTenant",
        summary: "Create or replace a tenant",
        params,
        body: tenantInput.nullish(),
        response: { 200: tenantSchema, 201: tenantSchema },
      },
    },
    async ({ gateway, params, body }, reply) => {
      const saved = await gateway.putTenant(params.name, body ?? {});
      return reply.status(saved.isNew ? 201 : 200).send(saved.tenant);
    },
  );

  api.patch(
    "/tenants/:name",
    {
      schema: {
        tags,
        operationId: "updateTenant",
        summary: "Change a tenant with a JSON merge patch",
        params,
        body: tenantPatch,
        response: { 200: tenantSchema },
      },
    },
    ({ gateway, params, body }) => gateway.tenants.update(params.name, body),
  );

  api.delete(
    "/tenants/:name",
    {
      config: { refusesTenantKeys: true },
      schema: {
        tags,
        operationId: "deleteTenant",
        summary: "Erase a tenant and all that is the tenant's",
        description: "It goes on in the background, and is done when reading the tenant gives 404.",
        params,
        response: { 202: erasureSchema },
      },
    },
    async ({ gateway, params }, reply) => {
      await gateway.tenants.delete(params.name);
      return reply.status(202).send({ name: params.name, status: "erasing" });
    },
  );
}
