import { jobInput, jobQuery, jobSchema } from "../../model/job.ts";
import { pageOf } from "../../model/page.ts";
import { type Api, idParams } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";

const tags = ["Jobs"];

export function jobRoutes(api: Api): void {
  api.post(
    "/jobs",
    {
      schema: {
        tags,
        operationId: "createJob",
        summary: "Start a purge or a bulk cancel in the background",
        headers: idempotencyHeaders,
        body: jobInput,
        response: { 202: jobSchema },
      },
    },
    async ({ gateway, body, headers }, reply) =>
      reply.status(202).send(await gateway.jobs.create(body, readIdempotency(headers))),
  );

  api.get(
    "/jobs",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listJobs",
        summary: "List jobs",
        querystring: jobQuery,
        response: { 200: pageOf(jobSchema) },
      },
    },
    ({ gateway, query }) => gateway.jobs.list(query),
  );

  api.get(
    "/jobs/:id",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "getJob",
        summary: "Read a job's progress",
        params: idParams,
        response: { 200: jobSchema },
      },
    },
    ({ gateway, params }) => gateway.jobs.get(params.id),
  );

  api.post(
    "/jobs/:id/cancel",
    {
      schema: {
        tags,
        operationId: "cancelJob",
        summary: "Stop a job",
        params: idParams,
        response: { 200: jobSchema },
      },
    },
    ({ gateway, params }) => gateway.jobs.cancel(params.id),
  );
}
