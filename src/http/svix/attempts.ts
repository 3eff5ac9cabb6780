import type { z } from "zod";
import type { AllUseCases } from "../../gateway/use-cases.ts";
import { notFound } from "../../model/errors.ts";
import type { Api } from "../api.ts";
import { historyQuery, toHistoryFilter } from "./history-query.ts";
import { findEndpoint, findMessage } from "./lookups.ts";
import { readList } from "./paging.ts";
import { showMessage } from "./payloads.ts";
import { parseAttemptId, statusCodeClass, statusFilter, toAttempt } from "./shapes/attempt.ts";
import { endpointParams, flag, handle, messageParams } from "./shapes/fields.ts";

const READ = { scope: "read", portal: true } as const;

const querystring = historyQuery.extend({
  status: statusFilter.optional(),
  status_code_class: statusCodeClass.optional(),
  endpoint_id: handle.optional(),
  with_msg: flag(false),
});

const attemptParams = messageParams.extend({ attempt: handle });

/** The second and the third are what older SDKs call. */
const PATHS_BY_MESSAGE = [
  "/app/:app/attempt/msg/:message",
  "/app/:app/msg/:message/attempt",
  "/app/:app/msg/:message/endpoint/:endpoint/attempt",
];

export function attemptRoutes(api: Api): void {
  api.get(
    "/app/:app/attempt/endpoint/:endpoint",
    { config: READ, schema: { params: endpointParams, querystring } },
    async ({ gateway, params, query }) => {
      const { id: destinationId, tenant } = await findEndpoint(gateway, params);
      return listAttempts(gateway, { tenant, destinationId }, query);
    },
  );

  const params = messageParams.extend({ endpoint: handle.optional() });
  for (const path of PATHS_BY_MESSAGE) {
    api.get(path, { config: READ, schema: { params, querystring } }, async (request) => {
      const { gateway, params, query } = request;
      const { id: eventId, tenant } = await findMessage(gateway, params);
      const { app, endpoint = query.endpoint_id } = params;
      const destination = endpoint ? await findEndpoint(gateway, { app, endpoint }) : null;
      return listAttempts(gateway, { tenant, eventId, destinationId: destination?.id }, query);
    });
  }

  api.get(
    "/app/:app/msg/:message/attempt/:attempt",
    { config: READ, schema: { params: attemptParams } },
    async ({ gateway, params }) => {
      const { delivery, attempt } = await findAttempt(gateway, params);
      return toAttempt(delivery, attempt, true);
    },
  );

  api.delete(
    "/app/:app/msg/:message/attempt/:attempt/content",
    { schema: { params: attemptParams } },
    async ({ gateway, params }, reply) => {
      const { delivery, attempt } = await findAttempt(gateway, params);
      await gateway.deliveries.eraseResponses(delivery.id, { attempt: attempt.number });
      return reply.status(204).send();
    },
  );
}

function listAttempts(
  gateway: AllUseCases,
  { tenant, ...owner }: { tenant: string; eventId?: string; destinationId?: string },
  query: z.output<typeof querystring>,
) {
  const { status: outcome, status_code_class: statusClass, with_content, with_msg } = query;
  const filter = { ...toHistoryFilter(tenant, query), ...owner, outcome, statusClass };
  return readList(query, {
    read: (range) => gateway.listings.attempts(filter, range),
    show: async ({ delivery, attempt, event }) => ({
      ...toAttempt(delivery, attempt, with_content),
      msg: with_msg ? await showMessage(gateway, event, with_content) : undefined,
    }),
    bytesOf: ({ event }) => (with_msg && with_content ? event.size : 0),
  });
}

async function findAttempt(gateway: AllUseCases, path: z.output<typeof attemptParams>) {
  const event = await findMessage(gateway, path);
  const parts = parseAttemptId(path.attempt);
  const delivery = parts && (await gateway.deliveries.get(parts.deliveryId));
  const attempt = delivery?.attempts.find(({ number }) => number === parts?.number);
  if (!attempt || delivery?.eventId !== event.id) throw notFound("attempt", path.attempt);
  return { delivery, attempt };
}
