import { z } from "zod";
import { createdKeySchema, keyInput, keyQuery, keySchema } from "../../model/key.ts";
import { pageOf } from "../../model/page.ts";
import { type Api, idParams } from "../api.ts";

const tags = ["Keys"];

export function keyRoutes(api: Api): void {
  api.post(
    "/keys",
    {
      config: { refusesTenantKeys: true },
      schema: {
        tags,
        operationId: "createKey",
        summary: "Create an API key",
        body: keyInput,
        response: { 201: createdKeySchema },
      },
    },
    async ({ gateway, body }, reply) => reply.status(201).send(await gateway.keys.create(body)),
  );

  api.get(
    "/keys",
    {
      config: { refusesTenantKeys: true },
      schema: {
        tags,
        operationId: "listKeys",
        summary: "List keys, revoked and expired ones too",
        querystring: keyQuery,
        response: { 200: pageOf(keySchema) },
      },
    },
    ({ gateway, query }) => gateway.keys.list(query),
  );

  api.delete(
    "/keys/:id",
    {
      config: { refusesTenantKeys: true },
      schema: {
        tags,
        operationId: "revokeKey",
        summary: "Revoke a key",
        params: idParams,
        response: { 204: z.null().describe("Revoked") },
      },
    },
    async ({ gateway, params }, reply) => {
      await gateway.keys.revoke(params.id);
      return reply.status(204).send(null);
    },
  );
}
