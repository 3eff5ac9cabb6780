import Fastify, { type FastifyBaseLogger, LogController } from "fastify";
import { serializerCompiler, type ZodTypeProvider } from "fastify-type-provider-zod";
import type { Runtime } from "../gateway/gateway.ts";
import type { Api } from "./api.ts";
import { requireKey } from "./auth.ts";
import { serveDashboard } from "./dashboard.ts";
import { healthRoutes, metricsRoute } from "./health.ts";
import { inboundRoute } from "./inbound.ts";
import { readInput, validatorCompiler } from "./input.ts";
import { describeApi } from "./openapi/serve.ts";
import { urlOf } from "./own-url.ts";
import { noSuchRoute, notOnWorker, sendParserProblem, sendProblem } from "./problems.ts";
import { addSvixApi } from "./svix/svix-api.ts";
import { rewordForTenants } from "./tenant-wording.ts";
import { auditLogRoute } from "./v1/audit-log.ts";
import { deliveryRoutes } from "./v1/deliveries.ts";
import { destinationActionRoutes } from "./v1/destination-actions.ts";
import { destinationReportRoutes } from "./v1/destination-reports.ts";
import { destinationRoutes } from "./v1/destinations.ts";
import { eventTypeRoutes } from "./v1/event-types.ts";
import { eventRoutes } from "./v1/events.ts";
import { expressionRoute } from "./v1/expressions.ts";
import { jobRoutes } from "./v1/jobs.ts";
import { keyRoutes } from "./v1/keys.ts";
import { portalLinkRoutes } from "./v1/portal-links.ts";
import { replayRoutes } from "./v1/replays.ts";
import { reportRoutes } from "./v1/reports.ts";
import { sendingRoutes } from "./v1/send-events.ts";
import { sourceRoutes } from "./v1/sources.ts";
import { tenantRoutes } from "./v1/tenants.ts";

export interface ServerOptions {
  logger?: FastifyBaseLogger;
  publicUrl?: string;
  /** The origins whose pages may show the dashboard in a frame. */
  frameOrigins?: string[];
}

const REQUEST_TIMEOUT_MS = 120_000;
const SHUTDOWN_TIMEOUT_MS = 10_000;

export async function buildServer(gateway: Runtime, options: ServerOptions = {}): Promise<Api> {
  const api = Fastify({
    loggerInstance: options.logger,
    logController: new LogController({ disableRequestLogging: true }),
    requestTimeout: REQUEST_TIMEOUT_MS,
    // The store stays open until the server has closed, so a late request can still be served.
    return503OnClosing: false,
    routerOptions: {
      ignoreTrailingSlash: true,
      ignoreDuplicateSlashes: true,
      maxParamLength: 16_384,
    },
    // A base URL that ends in a slash gives "//api/v1/…". Fastify ignores the extra slash when it
    // looks for a route, but not when it chooses the handler for an unknown one.
    rewriteUrl: ({ url = "/" }) => (url.startsWith("//") ? url.replace(/^\/+/, "/") : url),
    frameworkErrors: sendProblem,
    clientErrorHandler: sendParserProblem,
  }).withTypeProvider<ZodTypeProvider>();

  const isWorker = gateway.configuration.role === "worker";
  api.setValidatorCompiler(validatorCompiler);
  api.setSerializerCompiler(serializerCompiler);
  api.setErrorHandler(sendProblem);
  api.setNotFoundHandler(isWorker ? notOnWorker : noSuchRoute);
  api.addHook("preClose", async () => closeConnectionsSoon(api));

  if (!isWorker) {
    await describeApi(api, options.publicUrl);
    await api.register((pages: Api) => serveDashboard(pages, options.frameOrigins));
    const publicUrl = () => options.publicUrl ?? urlOf(api.server);
    await api.register(async (v1: Api) => addVersion1(v1, gateway, publicUrl), { prefix: "/v1" });
    await api.register((svix: Api) => addSvixApi(svix, gateway, publicUrl));
    await api.register(async (open: Api) => inboundRoute(open, gateway, options.publicUrl));
  }
  metricsRoute(api, gateway);
  healthRoutes(api, gateway);
  return api;
}

function addVersion1(v1: Api, gateway: Runtime, publicUrl: () => string): void {
  requireKey(v1, gateway);
  v1.setNotFoundHandler(noSuchRoute);
  readInput(v1);
  rewordForTenants(v1);

  sendingRoutes(v1, gateway);
  eventRoutes(v1);
  destinationRoutes(v1);
  destinationActionRoutes(v1);
  destinationReportRoutes(v1);
  expressionRoute(v1);
  deliveryRoutes(v1);
  replayRoutes(v1);
  jobRoutes(v1);
  sourceRoutes(v1, publicUrl);
  eventTypeRoutes(v1);
  tenantRoutes(v1);
  portalLinkRoutes(v1, publicUrl);
  keyRoutes(v1);
  auditLogRoute(v1);
  reportRoutes(v1);
}

/** Closes connections during shutdown, which would otherwise wait out their keep-alive time. */
function closeConnectionsSoon({ server }: Api): void {
  const closeIdle = setInterval(() => server.closeIdleConnections(), 50).unref();
  const closeAll = setTimeout(() => server.closeAllConnections(), SHUTDOWN_TIMEOUT_MS).unref();
  server.once("close", () => {
    clearInterval(closeIdle);
    clearTimeout(closeAll);
  });
}
