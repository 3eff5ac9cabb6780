import { z } from "zod";
import { eventTypeInput, eventTypeQuery, eventTypeSchema } from "../../model/event-type.ts";
import { eventType } from "../../model/fields.ts";
import { pageOf } from "../../model/page.ts";
import type { Api } from "../api.ts";

const tags = ["Event types"];
const params = z.object({ name: eventType });

export function eventTypeRoutes(api: Api): void {
  api.get(
    "/event-types",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "listEventTypes",
        summary: "List the catalogue, by name",
        querystring: eventTypeQuery,
        response: { 200: pageOf(eventTypeSchema) },
      },
    },
    ({ gateway, query }) => gateway.eventTypes.list(query),
  );

  api.get(
    "/event-types/:name",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getEventType",
        summary: "Read an event type",
        params,
        response: { 200: eventTypeSchema },
      },
    },
    ({ gateway, params }) => gateway.eventTypes.get(params.name),
  );

  api.put(
    "/event-types/:name",
    {
      config: { refusesTenantKeys: true },
      schema: {
        tags,
        operationId: "putEventType",
        summary: "Create or replace an event type",
        params,
        body: eventTypeInput.nullish(),
        response: { 200: eventTypeSchema, 201: eventTypeSchema },
      },
    },
    async ({ gateway, params, body }, reply) => {
      const saved = await gateway.putEventType(params.name, body ?? {});
      return reply.status(saved.isNew ? 201 : 200).send(saved.eventType);
    },
  );

  api.delete(
    "/event-types/:name",
    {
      config: { refusesTenantKeys: true },
      schema: {
        tags,
        operationId: "deleteEventType",
        summary: "Take an event type out of the catalogue",
        params,
        response: { 204: z.null().describe("Deleted") },
      },
    },
    async ({ gateway, params }, reply) => {
      await gateway.eventTypes.delete(params.name);
      return reply.status(204).send(null);
    },
  );
}
