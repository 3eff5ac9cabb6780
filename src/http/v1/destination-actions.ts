import { totalSchema } from "../../model/delivery.ts";
import {
  destinationSchema,
  rotationInput,
  secretSchema,
  testInput,
} from "../../model/destination.ts";
import { receiptSchema } from "../../model/event.ts";
import { backfillInput, replaySchema } from "../../model/replay.ts";
import { type Api, idParams } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";

const tags = ["Destinations"];

export function destinationActionRoutes(api: Api): void {
  api.get(
    "/destinations/:id/secret",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "getSecret",
        summary: "Reveal the signing secret",
        params: idParams,
        response: { 200: secretSchema },
      },
    },
    ({ gateway, params }) => gateway.destinations.secret(params.id),
  );

  api.post(
    "/destinations/:id/rotate-secret",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "rotateSecret",
        summary: "Replace the signing secret, with an overlap",
        params: idParams,
        headers: idempotencyHeaders,
        body: rotationInput.nullish(),
        response: { 200: secretSchema },
      },
    },
    ({ gateway, params, body, headers }) =>
      gateway.destinations.rotateSecret(params.id, body ?? {}, readIdempotency(headers)),
  );

  api.post(
    "/destinations/:id/pause",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "pauseDestination",
        summary: "Keep deliveries waiting",
        params: idParams,
        response: { 200: destinationSchema },
      },
    },
    ({ gateway, params }) => gateway.destinations.pause(params.id),
  );

  api.post(
    "/destinations/:id/disable",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "disableDestination",
        summary: "Stop sending, and make dead letters of its deliveries",
        params: idParams,
        response: { 200: destinationSchema },
      },
    },
    ({ gateway, params }) => gateway.destinations.disable(params.id),
  );

  api.post(
    "/destinations/:id/resume",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "resumeDestination",
        summary: "Resume or enable a destination, and reset its breaker",
        description: "A portal token neither lifts the operator's pause nor resets the breaker.",
        params: idParams,
        response: { 200: destinationSchema },
      },
    },
    ({ gateway, params }) => gateway.destinations.resume(params.id),
  );

  api.post(
    "/destinations/:id/retry",
    {
      schema: {
        tags,
        operationId: "retryDestination",
        summary: "End its deliveries' backoffs and its breaker's cooldown",
        params: idParams,
        response: { 200: destinationSchema },
      },
    },
    ({ gateway, params }) => gateway.destinations.retry(params.id),
  );

  api.post(
    "/destinations/:id/backfill",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "backfillDestination",
        summary: "Send it the stored events that it missed, or count them",
        description:
          "Those that it would match today and has no delivery of, oldest first. " +
          "Follow or cancel the backfill as a replay.",
        params: idParams,
        headers: idempotencyHeaders,
        body: backfillInput,
        response: { 200: totalSchema, 202: replaySchema },
      },
    },
    async ({ gateway, params, body, headers }, reply) => {
      const answer = await gateway.destinations.backfill(params.id, body, readIdempotency(headers));
      return reply.status(body.dryRun ? 200 : 202).send(answer);
    },
  );

  api.post(
    "/destinations/:id/test",
    {
      config: { portal: true },
      schema: {
        tags,
        operationId: "testDestination",
        summary: "Send a test event",
        params: idParams,
        body: testInput.nullish(),
        response: { 202: receiptSchema },
      },
    },
    async ({ gateway, params, body }, reply) =>
      reply.status(202).send(await gateway.destinations.test(params.id, body ?? {})),
  );
}
