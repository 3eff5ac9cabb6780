import { z } from "zod";
import {
  createdDestinationSchema,
  destinationInput,
  destinationPatch,
  destinationQuery,
  destinationSchema,
} from "../../model/destination.ts";
import { pageOf } from "../../model/page.ts";
import { type Api, idParams } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";

const tags = ["Destinations"];

export function destinationRoutes(api: Api): void {
  api.post(
    "/destinations",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "createDestination",
        summary: "Create a destination",
        headers: idempotencyHeaders,
        body: destinationInput,
        response: { 201: createdDestinationSchema },
      },
    },
    async ({ gateway, body, headers }, reply) =>
      reply.status(201).send(await gateway.destinations.create(body, readIdempotency(headers))),
  );

  api.get(
    "/destinations",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "listDestinations",
        summary: "List destinations",
        querystring: destinationQuery,
        response: { 200: pageOf(destinationSchema) },
      },
    },
    ({ gateway, query }) => gateway.destinations.list(query),
  );

  api.get(
    "/destinations/:id",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getDestination",
        summary: "Read a destination",
        params: idParams,
        response: { 200: destinationSchema },
      },
    },
    ({ gateway, params }) => gateway.destinations.get(params.id),
  );

  api.put(
    "/destinations/:id",
    {
      schema: {
        tags,
        operationId: "putDestination",
        summary: "Create or replace a destination under your own id",
        params: idParams,
        body: destinationInput,
        response: { 200: destinationSchema, 201: createdDestinationSchema },
      },
    },
    async ({ gateway, params, body }, reply) => {
      const destination = await gateway.destinations.put(params.id, body);
      return reply.status("secret" in destination ? 201 : 200).send(destination);
    },
  );

  api.patch(
    "/destinations/:id",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "updateDestination",
        summary: "Change a destination with a JSON merge patch",
        params: idParams,
        body: destinationPatch,
        response: { 200: destinationSchema },
      },
    },
    ({ gateway, params, body }) => gateway.destinations.update(params.id, body),
  );

  api.delete(
    "/destinations/:id",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "deleteDestination",
        summary: "Delete a destination, and cancel its pending deliveries",
        description: "Its dead letters are kept, but can no longer be replayed. Replay them first.",
        params: idParams,
        response: { 204: z.null().describe("Deleted") },
      },
    },
    async ({ gateway, params }, reply) => {
      await gateway.destinations.delete(params.id);
      return reply.status(204).send(null);
    },
  );
}
