import { z } from "zod";
import type { Runtime } from "../../gateway/gateway.ts";
import type { Api } from "../api.ts";
import { requireKey } from "../auth.ts";
import { readInput } from "../input.ts";
import { applicationRoutes } from "./applications.ts";
import { attemptRoutes } from "./attempts.ts";
import { createMessageRoute } from "./create-message.ts";
import { deliveryRoutes } from "./deliveries.ts";
import { endpointActionRoutes } from "./endpoint-actions.ts";
import { endpointSecretRoutes } from "./endpoint-secrets.ts";
import { endpointRoutes } from "./endpoints.ts";
import { sendSvixError } from "./errors.ts";
import { eventTypeRoutes } from "./event-types.ts";
import { messageRoutes } from "./messages.ts";
import { answerUnknownRoute } from "./not-offered.ts";
import { toJson } from "./payloads.ts";
import { portalAccessRoutes } from "./portal-access.ts";

const ANY_QUERY = z.object({});

/** Serves the routes of Svix's open-source server, as a view of the same data as `/v1`. */
export async function addSvixApi(api: Api, gateway: Runtime, publicUrl: () => string) {
  api.setErrorHandler(sendSvixError);
  api.addHook("onRoute", (route) => {
    route.schema = { querystring: ANY_QUERY, ...route.schema, hide: true };
  });

  api.get("/api/v1/health", async (_request, reply) => {
    await gateway.health.assertReady();
    return reply.status(204).send();
  });
  api.get("/api/v1/health/ping", (_request, reply) => reply.status(204).send());
  await api.register(async (v1: Api) => addRoutes(v1, gateway, publicUrl), { prefix: "/api/v1" });
  await api.register(async (ingest: Api) => void ingest.setNotFoundHandler(answerUnknownRoute), {
    prefix: "/ingest/api/v1",
  });
}

function addRoutes(api: Api, gateway: Runtime, publicUrl: () => string): void {
  requireKey(api, gateway);
  api.setNotFoundHandler(answerUnknownRoute);
  api.setReplySerializer(toJson);
  readInput(api);

  applicationRoutes(api);
  endpointRoutes(api);
  endpointSecretRoutes(api);
  endpointActionRoutes(api);
  createMessageRoute(api, gateway.configuration.maxPayload);
  messageRoutes(api);
  deliveryRoutes(api);
  attemptRoutes(api);
  eventTypeRoutes(api);
  portalAccessRoutes(api, publicUrl);
}
