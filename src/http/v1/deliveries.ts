import { z } from "zod";
import {
  bulkCancelInput,
  causeSchema,
  deliveryDetailSchema,
  deliveryFilter,
  deliveryQuery,
  deliverySchema,
  responsesQuery,
  totalSchema,
} from "../../model/delivery.ts";
import { pageOf } from "../../model/page.ts";
import { type Api, idParams } from "../api.ts";

const tags = ["Deliveries"];

export function deliveryRoutes(api: Api): void {
  api.get(
    "/deliveries",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "listDeliveries",
        summary: "List deliveries; status=dead is the dead letter queue",
        querystring: deliveryQuery,
        response: { 200: pageOf(deliverySchema) },
      },
    },
    ({ gateway, query }) => gateway.deliveries.list(query),
  );

  api.get(
    "/dead-letters/summary",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "summariseDeadLetters",
        summary: "Count dead letters by cause, the commonest first",
        querystring: deliveryFilter,
        response: { 200: z.object({ data: z.array(causeSchema) }) },
      },
    },
    async ({ gateway, query }) => ({ data: await gateway.deliveries.deadLetterSummary(query) }),
  );

  api.get(
    "/deliveries/:id",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getDelivery",
        summary: "Read a delivery with its attempts",
        params: idParams,
        response: { 200: deliveryDetailSchema },
      },
    },
    ({ gateway, params }) => gateway.deliveries.get(params.id),
  );

  api.post(
    "/deliveries/:id/replay",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "replayDelivery",
        summary: "Start a finished delivery again",
        params: idParams,
        response: { 202: deliverySchema },
      },
    },
    async ({ gateway, params }, reply) =>
      reply.status(202).send(await gateway.deliveries.replay(params.id)),
  );

  api.post(
    "/deliveries/:id/retry",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "retryDelivery",
        summary: "End the backoff that a delivery is waiting out",
        description: "The destination's pause, breaker, limits and `Retry-After` still apply.",
        params: idParams,
        response: { 200: deliverySchema },
      },
    },
    ({ gateway, params }) => gateway.deliveries.retry(params.id),
  );

  api.post(
    "/deliveries/:id/cancel",
    {
      schema: {
        tags,
        operationId: "cancelDelivery",
        summary: "Stop a pending delivery, or discard a dead letter",
        params: idParams,
        response: { 200: deliverySchema },
      },
    },
    ({ gateway, params }) => gateway.deliveries.cancel(params.id),
  );

  api.delete(
    "/deliveries/:id/responses",
    {
      schema: {
        tags,
        operationId: "eraseResponses",
        summary: "Erase the bodies and headers that its receiver answered with",
        params: idParams,
        querystring: responsesQuery,
        response: { 204: z.null().describe("Erased") },
      },
    },
    async ({ gateway, params, query }, reply) => {
      await gateway.deliveries.eraseResponses(params.id, query);
      return reply.status(204).send(null);
    },
  );

  api.post(
    "/deliveries/cancel",
    {
      schema: {
        tags,
        operationId: "cancelDeliveries",
        summary: "Discard dead letters, or cancel pending deliveries, by filter",
        body: bulkCancelInput,
        response: { 200: totalSchema },
      },
    },
    ({ gateway, body }) => gateway.deliveries.cancelMany(body),
  );
}
