import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { assertBatchSize } from "../../gateway/events.ts";
import type { Runtime } from "../../gateway/gateway.ts";
import { ReknockError } from "../../model/errors.ts";
import {
  BATCH_OUTLINE,
  batchInput,
  outlinedBatchInput,
  receiptSchema,
  sendQuery,
  splitChannels,
} from "../../model/event.ts";
import { MEGABYTE } from "../../model/size.ts";
import type { Api } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";
import { validatorCompiler } from "../input.ts";
import { traceHeaders } from "../trace-headers.ts";

const tags = ["Events"];

export function sendingRoutes(api: Api, { configuration }: Runtime): void {
  api.post(
    "/events",
    {
      config: { scope: "send", rawBody: true },
      bodyLimit: configuration.maxPayload,
      // Checking each receipt against its schema would take a fiftieth of the event loop.
      serializerCompiler: () => JSON.stringify,
      schema: {
        tags,
        operationId: "sendEvent",
        summary: "Send an event",
        description: "The request body is the payload, of any content type, kept byte for byte.",
        querystring: sendQuery,
        headers: idempotencyHeaders.extend(traceHeaders),
        response: { 202: receiptSchema },
      },
    },
    async ({ gateway, query, headers, body }, reply) => {
      const receipt = await gateway.events.send({
        type: query.type,
        tenant: query.tenant,
        orderingKey: query.orderingKey,
        destinationId: query.destinationId,
        payloadRetention: query.payloadRetention,
        channels: splitChannels(query.channels),
        body: body instanceof Uint8Array ? body : "",
        contentType: headers["content-type"] || null,
        contentEncoding: headers["content-encoding"] || undefined,
        traceparent: headers.traceparent,
        tracestate: headers.tracestate,
        ...readIdempotency(headers),
      });
      return reply.status(202).send(receipt);
    },
  );

  api.post(
    "/events/batch",
    {
      config: { scope: "send", outline: BATCH_OUTLINE },
      bodyLimit: Math.max(configuration.maxPayload, 25 * MEGABYTE),
      preValidation: precheckBatch,
      validatorCompiler: (route) => validatorCompiler({ ...route, schema: outlinedBatchInput }),
      schema: {
        tags,
        operationId: "sendBatch",
        summary: "Send up to 1,000 events, all or nothing",
        headers: z.object(traceHeaders),
        body: batchInput,
        response: { 202: z.object({ data: z.array(receiptSchema) }) },
      },
    },
    async ({ gateway, body, headers: { traceparent, tracestate } }, reply) => {
      const events = traceparent
        ? body.events.map((one) => (one.traceparent ? one : { ...one, traceparent, tracestate }))
        : body.events;
      return reply.status(202).send({ data: await gateway.events.sendBatch(events) });
    },
  );
}

async function precheckBatch({ headers, body }: FastifyRequest): Promise<void> {
  if (headers["idempotency-key"] !== undefined) {
    throw new ReknockError(
      "invalid_request",
      "A batch takes no Idempotency-Key header. Give each event its own idempotencyKey.",
    );
  }
  assertBatchSize(Object(body).events);
}
