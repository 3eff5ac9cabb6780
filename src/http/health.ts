import { z } from "zod";
import type { Runtime } from "../gateway/gateway.ts";
import type { Api } from "./api.ts";
import { requireScraperKey } from "./scraper-auth.ts";

const tags = ["Health"];
const response = { 200: z.object({ status: z.literal("ok") }) };
const degraded = z.object({ status: z.literal("degraded"), problem: z.string() });
const readiness = { 200: z.union([response[200], degraded]) };
const OK = { status: "ok" } as const;

export function healthRoutes(api: Api, gateway: Runtime): void {
  api.get(
    "/healthz",
    { schema: { tags, operationId: "health", summary: "It needs no restart", response } },
    async () => {
      gateway.health.assertAlive();
      return OK;
    },
  );

  api.get(
    "/readyz",
    {
      schema: {
        tags,
        operationId: "readiness",
        summary: "It can store and deliver",
        response: readiness,
      },
    },
    async () => {
      await gateway.health.assertReady();
      const [stuck] = gateway.health.stuckLanes();
      return stuck ? { status: "degraded" as const, problem: stuck.problem } : OK;
    },
  );
}

export function metricsRoute(api: Api, gateway: Runtime): void {
  const { metrics } = gateway;
  const text = {
    description: "Prometheus's text",
    content: { "text/plain": { schema: z.string() } },
  };
  api.get(
    "/metrics",
    {
      config: { scope: ["metrics", "read"], refusesTenantKeys: true },
      onRequest: requireScraperKey(gateway),
      schema: {
        tags,
        operationId: "metrics",
        summary: "Read the metrics",
        response: { 200: text },
      },
    },
    async (_request, reply) => reply.type(metrics.contentType).send(await metrics.text()),
  );
}
