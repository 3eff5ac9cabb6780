import { z } from "zod";
import { deliverySchema } from "../../model/delivery.ts";
import { eventPageSchema, eventQuery, eventSchema, routingInput } from "../../model/event.ts";
import { eventSigningInput, signedEventSchema } from "../../model/event-signing.ts";
import { purgeInput, purgeSchema } from "../../model/purge.ts";
import { type Api, idParams } from "../api.ts";

const tags = ["Events"];

const BYTES = "application/octet-stream";
const binary = z.unknown().meta({ type: "string", format: "binary" });
const download = { description: "The payload", content: { [BYTES]: { schema: binary } } };

export function eventRoutes(api: Api): void {
  api.get(
    "/events",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "listEvents",
        summary: "List or search events",
        querystring: eventQuery,
        response: { 200: eventPageSchema },
      },
    },
    ({ gateway, query }) => gateway.events.list(query),
  );

  api.get(
    "/events/:id",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getEvent",
        summary: "Read an event",
        params: idParams,
        response: { 200: eventSchema },
      },
    },
    ({ gateway, params }) => gateway.events.get(params.id),
  );

  api.get(
    "/events/:id/payload",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getPayload",
        summary: "Download an event's payload",
        params: idParams,
        response: { 200: download },
      },
    },
    async ({ gateway, params }, reply) => {
      const { bytes } = await gateway.events.payload(params.id);
      // Do not use the event's own content type: a browser would run an HTML payload.
      return reply
        .type(BYTES)
        .header("content-disposition", `attachment; filename="${params.id}"`)
        .header("x-content-type-options", "nosniff")
        .header("content-security-policy", "default-src 'none'; sandbox")
        .send(bytes);
    },
  );

  api.delete(
    "/events/:id/payload",
    {
      schema: {
        tags,
        operationId: "erasePayload",
        summary: "Erase an event's payload, and keep its history",
        description: "Its pending deliveries are cancelled, and it cannot be sent again.",
        params: idParams,
        response: { 204: z.null().describe("Erased") },
      },
    },
    async ({ gateway, params }, reply) => {
      await gateway.events.erasePayload(params.id);
      return reply.status(204).send(null);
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
    async ({ gateway, params, body }, reply) =>
      reply.status(202).send(await gateway.events.deliver(params.id, body.destinationId)),
  );

  api.post(
    "/events/:id/sign",
    {
      schema: {
        tags,
        operationId: "signEvent",
        summary: "Get the headers with which a destination would receive an event",
        description:
          "For delivering an event yourself, as `reknock forward` does. Nothing is sent. " +
          "A provider's headers are not masked, so each call is in the audit log.",
        params: idParams,
        body: eventSigningInput,
        response: { 200: signedEventSchema },
      },
    },
    ({ gateway, params, body }) => gateway.events.sign(params.id, body),
  );

  api.post(
    "/events/purge",
    {
      schema: {
        tags,
        operationId: "purgeEvents",
        summary: "Erase events with their history, and free their space",
        body: purgeInput,
        response: { 200: purgeSchema },
      },
    },
    ({ gateway, body }) => gateway.events.purge(body),
  );
}
