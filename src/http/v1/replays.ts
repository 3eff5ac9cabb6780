import { totalSchema } from "../../model/delivery.ts";
import { pageOf } from "../../model/page.ts";
import { replayInput, replayQuery, replaySchema } from "../../model/replay.ts";
import { type Api, idParams } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";

const tags = ["Replays"];

export function replayRoutes(api: Api): void {
  api.post(
    "/replays",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "createReplay",
        summary: "Start a bulk replay, or count what it would cover",
        headers: idempotencyHeaders,
        body: replayInput,
        response: { 200: totalSchema, 202: replaySchema },
      },
    },
    async ({ gateway, body, headers }, reply) => {
      const answer = await gateway.replays.create(body, readIdempotency(headers));
      return reply.status(body.dryRun ? 200 : 202).send(answer);
    },
  );

  api.get(
    "/replays",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "listReplays",
        summary: "List bulk replays",
        querystring: replayQuery,
        response: { 200: pageOf(replaySchema) },
      },
    },
    ({ gateway, query }) => gateway.replays.list(query),
  );

  api.get(
    "/replays/:id",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags,
        operationId: "getReplay",
        summary: "Read a bulk replay's progress",
        params: idParams,
        response: { 200: replaySchema },
      },
    },
    ({ gateway, params }) => gateway.replays.get(params.id),
  );

  api.post(
    "/replays/:id/cancel",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "cancelReplay",
        summary: "Stop a bulk replay from restarting more",
        params: idParams,
        response: { 200: replaySchema },
      },
    },
    ({ gateway, params }) => gateway.replays.cancel(params.id),
  );
}
