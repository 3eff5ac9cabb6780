import type { IncomingMessage } from "node:http";
import { z } from "zod";
import type { Runtime } from "../gateway/gateway.ts";
import type { InboundRequest } from "../gateway/inbound-event.ts";
import { receiptSchema } from "../model/event.ts";
import { payloadTooLarge } from "../model/new-event.ts";
import type { Api } from "./api.ts";
import { readBody } from "./body.ts";
import { UploadLimiter } from "./upload-limiter.ts";

/** No provider waits longer than this for its answer. */
const BODY_DEADLINE_MS = 30_000;

const answerSchema = z.union([receiptSchema, z.object({ challenge: z.string() })]).optional();

/**
 * The only route that takes a body without a key. It has its own upload limiter, so that its
 * uploads cannot delay those of the API.
 */
export function inboundRoute(api: Api, { inboundWebhooks, configuration }: Runtime): void {
  const uploads = new UploadLimiter();

  // The handler reads the body itself, whatever the Content-Type is, even a malformed one.
  api.removeAllContentTypeParsers();
  api.addContentTypeParser("*", (_request, _stream, done) => done(null));
  api.addHook("onRequest", async (request) => {
    request.headers = { "content-type": "application/octet-stream" };
  });

  api.post(
    "/in/:sourceId",
    {
      config: { rawBody: true },
      schema: {
        tags: ["Sources"],
        operationId: "receiveFromProvider",
        summary: "Receive a provider's webhook",
        description:
          "Verified by its signature, stored, and then answered. A form from Slack gets an empty answer.",
        params: z.object({ sourceId: z.string() }),
        response: { 200: answerSchema },
      },
    },
    async ({ params, raw }, reply) => {
      const received = await inboundWebhooks.receive(params.sourceId, (tenant) => {
        uploads.track(raw, reply.raw, () => tenant);
        return readRequest(raw, configuration.maxPayload);
      });
      if (received.kind === "handshake") return { challenge: received.answer };
      return received.wantsEmptyAnswer ? reply.send(undefined) : received.receipt;
    },
  );
}

async function readRequest(request: IncomingMessage, limit: number): Promise<InboundRequest> {
  const headers = Object.entries(request.headers).map(([name, value]) => [name, String(value)]);
  return {
    headers: Object.fromEntries(headers),
    query: /\?(.+)/.exec(request.url ?? "")?.[1] ?? null,
    body: await readBody(request, {
      bytes: limit,
      tooLarge: () => payloadTooLarge("The payload", limit),
      deadlineMs: BODY_DEADLINE_MS,
    }),
  };
}
