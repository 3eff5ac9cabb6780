import { z } from "zod";
import type { Gateway } from "../../gateway/gateway.ts";
import { deliverySchema } from "../../model/delivery.ts";
import { eventQuery, eventSchema, routingInput } from "../../model/event.ts";
import { pageOf } from "../../model/page.ts";
import { type Api, idParams } from "../api.ts";

const tags = ["Events"];

const BYTES = "application/octet-stream";
const download = { description: "The payload", content: { [BYTES]: { schema: z.unknown() } } };

export function eventRoutes(api: Api, { events }: Gateway): void {
  api.get(
    "/events",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listEvents",
        summary: "List events",
        querystring: eventQuery,
        response: { 200: pageOf(eventSchema) },
      },
    },
    ({ query }) => events.list(query),
  );

  api.get(
    "/events/:id",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "getEvent",
        summary: "Read an event",
        params: idParams,
        response: { 200: eventSchema },
      },
    },
    ({ params }) => events.get(params.id),
  );

  api.get(
    "/events/:id/payload",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "getPayload",
        summary: "Download an event's payload",
        params: idParams,
        response: { 200: download },
      },
    },
    async ({ params }, reply) => {
      const { bytes } = await events.payload(params.id);
      // Never the event's own type: a browser would run a payload that is a page.
      return reply
        .type(BYTES)
        .header("content-disposition", `attachment; filename="${params.id}"`)
        .header("x-content-type-options", "nosniff")
        .header("content-security-policy", "default-src 'none'; sandbox")
        .send(bytes);
    },
  );

  api.post(
    "/events/:id/deliveries",
    {
      schema: {
        tags,
        operationId: "deliverEvent",
        summary: "Send a stored event to a destination that missed it",
        params: idParams,
        body: routingInput,
        response: { 202: deliverySchema },
      },
    },
    async ({ params, body }, reply) =>
      reply.status(202).send(await events.deliver(params.id, body.destinationId)),
  );
}
