import { z } from "zod";
import type { Runtime } from "../../gateway/gateway.ts";
import type { Api } from "../api.ts";

const tags = ["Health"];
const response = { 200: z.object({ status: z.literal("ok") }) };
const OK = { status: "ok" } as const;

export function healthRoutes(api: Api, gateway: Runtime): void {
  api.get(
    "/healthz",
    { schema: { tags, operationId: "health", summary: "The process lives", response } },
    async () => OK,
  );

  api.get(
    "/readyz",
    { schema: { tags, operationId: "readiness", summary: "It can store and deliver", response } },
    async () => {
      await gateway.assertReady();
      return OK;
    },
  );
}
