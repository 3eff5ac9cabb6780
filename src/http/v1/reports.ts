import { callerSchema } from "../../model/principal.ts";
import { countQuery, countsSchema, statusSchema } from "../../model/status.ts";
import type { Api } from "../api.ts";

const tags = ["Reports"];

export function reportRoutes(api: Api): void {
  api.get(
    "/status",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getStatus",
        summary: "Read the backlog, the dead letters and the destinations in trouble",
        response: { 200: statusSchema },
      },
    },
    ({ gateway }) => gateway.reports.status(),
  );

  api.get(
    "/counts",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getCounts",
        summary: "Count outcomes over time",
        querystring: countQuery,
        response: { 200: countsSchema },
      },
    },
    ({ gateway, query }) => gateway.reports.counts(query),
  );

  api.get(
    "/caller",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getCaller",
        summary: "Read the scope of the key that is calling",
        response: { 200: callerSchema },
      },
    },
    async ({ caller }) => caller,
  );
}
