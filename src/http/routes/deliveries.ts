import type { Gateway } from "../../gateway/gateway.ts";
import { deliveryDetailSchema, deliveryQuery, deliverySchema } from "../../model/delivery.ts";
import { pageOf } from "../../model/page.ts";
import { type Api, idParams } from "../api.ts";

const tags = ["Deliveries"];

export function deliveryRoutes(api: Api, { deliveries }: Gateway): void {
  api.get(
    "/deliveries",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listDeliveries",
        summary: "List deliveries; status=dead is the dead letter queue",
        querystring: deliveryQuery,
        response: { 200: pageOf(deliverySchema) },
      },
    },
    ({ query }) => deliveries.list(query),
  );

  api.get(
    "/deliveries/:id",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "getDelivery",
        summary: "Read a delivery with its attempts",
        params: idParams,
        response: { 200: deliveryDetailSchema },
      },
    },
    ({ params }) => deliveries.get(params.id),
  );

  api.post(
    "/deliveries/:id/replay",
    {
      schema: {
        tags,
        operationId: "replayDelivery",
        summary: "Start a finished delivery again",
        params: idParams,
        response: { 202: deliverySchema },
      },
    },
    async ({ params }, reply) => reply.status(202).send(await deliveries.replay(params.id)),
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
    ({ params }) => deliveries.cancel(params.id),
  );
}
