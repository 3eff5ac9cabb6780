import type { FastifyRequest } from "fastify";
import type { Delivery } from "../../model/delivery.ts";
import { codeOf, notFound } from "../../model/errors.ts";
import type { Api } from "../api.ts";
import { historyQuery, toHistoryFilter } from "./history-query.ts";
import { findEndpoint, findMessage } from "./lookups.ts";
import { readList } from "./paging.ts";
import { showMessage } from "./payloads.ts";
import { statusFilter, toDeliveryState } from "./shapes/attempt.ts";
import { toEndpoint } from "./shapes/endpoint.ts";
import { endpointParams, handle, messageParams } from "./shapes/fields.ts";

// Svix has no word for a delivery. It lists an endpoint's messages, and a message's endpoints.

const READ = { scope: "read", portal: true } as const;

const querystring = historyQuery.extend({ status: statusFilter.optional() });

export function deliveryRoutes(api: Api): void {
  api.get(
    "/app/:app/endpoint/:endpoint/msg",
    { config: READ, schema: { params: endpointParams, querystring } },
    async ({ gateway, params, query }) => {
      const { id: destinationId, tenant } = await findEndpoint(gateway, params);
      const filter = { ...toHistoryFilter(tenant, query), destinationId, progress: query.status };
      return readList(query, {
        read: (range) => gateway.listings.deliveriesWithEvents(filter, range),
        show: async ({ delivery, event }) => ({
          ...(await showMessage(gateway, event, query.with_content)),
          ...toDeliveryState(delivery, query.expanded_statuses),
        }),
        bytesOf: ({ event }) => (query.with_content ? event.size : 0),
      });
    },
  );

  api.get(
    "/app/:app/msg/:message/endpoint",
    { config: READ, schema: { params: messageParams, querystring } },
    async ({ gateway, params, query }) => {
      const { id: eventId, tenant } = await findMessage(gateway, params);
      return readList(query, {
        read: (range) => gateway.listings.deliveriesWithDestinations({ tenant, eventId }, range),
        show: ({ delivery, destination }) => ({
          ...toEndpoint(destination),
          ...toDeliveryState(delivery, query.expanded_statuses),
        }),
      });
    },
  );

  api.post(
    "/app/:app/msg/:message/endpoint/:endpoint/resend",
    { config: { portal: true }, schema: { params: messageParams.extend({ endpoint: handle }) } },
    async (request, reply) => {
      const { id: eventId } = await findMessage(request.gateway, request.params);
      const { id: destinationId } = await findEndpoint(request.gateway, request.params);
      await resend(request, { eventId, destinationId });
      return reply.status(202).send({});
    },
  );
}

async function resend(
  { gateway, caller }: FastifyRequest,
  pair: Pick<Delivery, "eventId" | "destinationId">,
): Promise<void> {
  const [delivery] = (await gateway.deliveries.list(pair)).data;

  if (!delivery) {
    // Under /v1 too, a portal can repeat a delivery but cannot make one.
    if (caller.scope === "portal") throw notFound("attempt of the message", pair.eventId);
    await gateway.events.deliver(pair.eventId, pair.destinationId);
  } else if (delivery.status === "pending") {
    // One that is not waiting out a backoff is already on its way.
    await gateway.deliveries.retry(delivery.id).catch((error) => {
      if (codeOf(error) !== "wrong_state") throw error;
    });
  } else {
    await gateway.deliveries.replay(delivery.id);
  }
}
