import { z } from "zod";
import { pageOf } from "../../model/page.ts";
import {
  createdPortalLinkSchema,
  portalLinkInput,
  portalLinkQuery,
  portalLinkSchema,
  portalUrl,
} from "../../model/portal-link.ts";
import { type Api, idParams } from "../api.ts";

const tags = ["Portal"];

export function portalLinkRoutes(api: Api, publicUrl: () => string): void {
  api.post(
    "/portal-links",
    {
      schema: {
        tags,
        operationId: "createPortalLink",
        summary: "Create a link to a tenant's portal",
        body: portalLinkInput,
        response: { 201: createdPortalLinkSchema },
      },
    },
    async ({ gateway, body }, reply) => {
      const link = await gateway.portalLinks.create(body);
      return reply.status(201).send({ ...link, url: portalUrl(publicUrl(), link.token) });
    },
  );

  api.get(
    "/portal-links",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listPortalLinks",
        summary: "List the links that have not expired",
        querystring: portalLinkQuery,
        response: { 200: pageOf(portalLinkSchema) },
      },
    },
    ({ gateway, query }) => gateway.portalLinks.list(query),
  );

  api.delete(
    "/portal-links/:id",
    {
      schema: {
        tags,
        operationId: "revokePortalLink",
        summary: "Revoke a link",
        params: idParams,
        response: { 204: z.null().describe("Deleted") },
      },
    },
    async ({ gateway, params }, reply) => {
      await gateway.portalLinks.revoke(params.id);
      return reply.status(204).send(null);
    },
  );
}
