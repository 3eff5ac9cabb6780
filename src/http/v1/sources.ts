import { z } from "zod";
import type { SourceView } from "../../gateway/source-draft.ts";
import { pageOf } from "../../model/page.ts";
import {
  sourceInput,
  sourcePatch,
  sourceQuery,
  sourceRotationInput,
  sourceSchema,
} from "../../model/source.ts";
import { type Api, idParams } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";

const tags = ["Sources"];

export function sourceRoutes(api: Api, publicUrl: () => string): void {
  const withUrl = (source: SourceView) => ({ ...source, url: `${publicUrl()}/in/${source.id}` });

  api.post(
    "/sources",
    {
      schema: {
        tags,
        operationId: "createSource",
        summary: "Create a source",
        headers: idempotencyHeaders,
        body: sourceInput,
        response: { 201: sourceSchema },
      },
    },
    async ({ gateway, body, headers }, reply) =>
      reply.status(201).send(withUrl(await gateway.sources.create(body, readIdempotency(headers)))),
  );

  api.get(
    "/sources",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listSources",
        summary: "List sources",
        querystring: sourceQuery,
        response: { 200: pageOf(sourceSchema) },
      },
    },
    async ({ gateway, query }) => {
      const { data, nextCursor } = await gateway.sources.list(query);
      return { data: data.map(withUrl), nextCursor };
    },
  );

  api.get(
    "/sources/:id",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "getSource",
        summary: "Read a source, with its refusals",
        params: idParams,
        response: { 200: sourceSchema },
      },
    },
    async ({ gateway, params }) => withUrl(await gateway.sources.get(params.id)),
  );

  api.put(
    "/sources/:id",
    {
      schema: {
        tags,
        operationId: "putSource",
        summary: "Create or replace a source under your own id",
        params: idParams,
        body: sourceInput,
        response: { 200: sourceSchema, 201: sourceSchema },
      },
    },
    async ({ gateway, params, body }, reply) => {
      const { source, isNew } = await gateway.sources.upsert(params.id, body);
      return reply.status(isNew ? 201 : 200).send(withUrl(source));
    },
  );

  api.patch(
    "/sources/:id",
    {
      schema: {
        tags,
        operationId: "updateSource",
        summary: "Change a source with a JSON merge patch",
        params: idParams,
        body: sourcePatch,
        response: { 200: sourceSchema },
      },
    },
    async ({ gateway, params, body }) => withUrl(await gateway.sources.update(params.id, body)),
  );

  api.post(
    "/sources/:id/rotate-secret",
    {
      schema: {
        tags,
        operationId: "rotateSourceSecret",
        summary: "Take the provider's new secret, with an overlap",
        params: idParams,
        body: sourceRotationInput,
        response: { 200: sourceSchema },
      },
    },
    async ({ gateway, params, body }) =>
      withUrl(await gateway.sources.rotateSecret(params.id, body)),
  );

  api.delete(
    "/sources/:id",
    {
      schema: {
        tags,
        operationId: "deleteSource",
        summary: "Delete a source, and keep its events",
        params: idParams,
        response: { 204: z.null().describe("Deleted") },
      },
    },
    async ({ gateway, params }, reply) => {
      await gateway.sources.delete(params.id);
      return reply.status(204).send(null);
    },
  );
}
