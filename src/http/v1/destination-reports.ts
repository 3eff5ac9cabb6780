import { z } from "zod";
import { transitionSchema } from "../../model/destination.ts";
import { pageOf, pageQuery } from "../../model/page.ts";
import { retryPolicyQuery, retryPolicySchema } from "../../model/retry-policy.ts";
import { toMarkdown } from "../../model/retry-policy-markdown.ts";
import { settingsLayersSchema } from "../../model/settings.ts";
import { countQuery, countsSchema, laneSchema } from "../../model/status.ts";
import { type Api, idParams } from "../api.ts";

const tags = ["Destinations"];

const MARKDOWN = "text/markdown";
const policyInEitherFormat = {
  description: "The policy",
  content: {
    "application/json": { schema: retryPolicySchema },
    [MARKDOWN]: { schema: z.string() },
  },
};

export function destinationReportRoutes(api: Api): void {
  api.get(
    "/destinations/:id/lane",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getLane",
        summary: "Read a destination's breaker, pace and backlog",
        params: idParams,
        response: { 200: laneSchema },
      },
    },
    ({ gateway, params }) => gateway.destinations.lane(params.id),
  );

  api.get(
    "/destinations/:id/transitions",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "listTransitions",
        summary: "List the changes of a destination's status and breaker",
        params: idParams,
        querystring: pageQuery,
        response: { 200: pageOf(transitionSchema) },
      },
    },
    ({ gateway, params, query }) => gateway.destinations.transitions(params.id, query),
  );

  api.get(
    "/destinations/:id/counts",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getDestinationCounts",
        summary: "Count a destination's outcomes over time",
        params: idParams,
        querystring: countQuery,
        response: { 200: countsSchema },
      },
    },
    ({ gateway, params, query }) => gateway.reports.counts(query, params.id),
  );

  api.get(
    "/destinations/:id/settings",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "getDestinationSettings",
        summary: "Read which settings a destination sets itself, and the gateway's defaults",
        params: idParams,
        response: { 200: settingsLayersSchema },
      },
    },
    ({ gateway, params }) => gateway.destinations.settings(params.id),
  );

  api.get(
    "/destinations/:id/retry-policy",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getRetryPolicy",
        summary: "Describe the effective retry policy, as JSON or as a page for the consumer",
        params: idParams,
        querystring: retryPolicyQuery,
        response: { 200: policyInEitherFormat },
      },
    },
    async ({ gateway, params, query }, reply) => {
      const policy = await gateway.destinations.retryPolicy(params.id);
      if (query.format === "json") return policy;
      return reply.type(`${MARKDOWN}; charset=utf-8`).send(toMarkdown(policy));
    },
  );
}
