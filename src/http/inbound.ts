import type { IncomingMessage } from "node:http";
import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { Runtime } from "../gateway/gateway.ts";
import { UnverifiedError } from "../gateway/inbound-checks.ts";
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
export function inboundRoute(api: Api, gateway: Runtime, publicUrl: string | undefined): void {
  const { inboundWebhooks, configuration } = gateway;
  const uploads = new UploadLimiter();
  const limits = {
    bytes: configuration.maxPayload,
    tooLarge: () => payloadTooLarge("The payload", configuration.maxPayload),
    deadlineMs: BODY_DEADLINE_MS,
  };

  // The handler reads the body itself, whatever the Content-Type is, even a malformed one.
  api.removeAllContentTypeParsers();
  api.addContentTypeParser("*", (_request, _stream, done) => done(null));
  api.addHook("onRequest", async (request) => {
    request.headers = { "content-type": "application/octet-stream" };
  });

  async function receive(
    { params, raw }: FastifyRequest<{ Params: { sourceId: string } }>,
    reply: FastifyReply,
  ): Promise<void> {
    async function readRequest(tenant: string): Promise<InboundRequest> {
      const head = headOf(raw, publicUrl);
      if (raw.method !== "POST") return { ...head, body: new Uint8Array() };

      uploads.track(raw, reply.raw, () => tenant);
      return { ...head, body: await readBody(raw, limits) };
    }

    const { receipt, answer } = await inboundWebhooks
      .receive(params.sourceId, readRequest)
      .catch((error) => {
        const authenticate = error instanceof UnverifiedError && error.authenticate;
        if (authenticate) reply.header("www-authenticate", authenticate);
        throw error;
      });
    if (!answer) return reply.send(receipt);

    // A handshake echoes the caller's text, which a browser must not take for a page.
    reply.headers({ "x-content-type-options": "nosniff", "cache-control": "no-store" });
    await reply.headers(answer.headers ?? {}).send(answer.body && Buffer.from(answer.body));
  }

  const tags = ["Sources"];
  const params = z.object({ sourceId: z.string() });

  api.post(
    "/in/:sourceId",
    {
      config: { rawBody: true },
      schema: {
        tags,
        operationId: "receiveFromProvider",
        summary: "Receive a provider's webhook",
        description:
          "Verified, stored, and then answered. Slack, Twilio and Teams get the answer that they " +
          "expect instead of a receipt. A handshake is answered and not stored.",
        params,
        response: { 200: answerSchema },
      },
    },
    receive,
  );

  api.get(
    "/in/:sourceId",
    {
      schema: {
        tags,
        operationId: "checkSourceUrl",
        summary: "Answer a provider that checks the URL",
        description:
          "A `GET` or `HEAD` stores nothing, unless it is an event that Twilio signed. " +
          "Meta's handshake is answered with its challenge, as text.",
        params,
        response: { 200: z.null().describe("The source exists") },
      },
    },
    receive,
  );
}

function headOf(request: IncomingMessage, publicUrl?: string): Omit<InboundRequest, "body"> {
  const entries = Object.entries(request.headers).map(([name, value]) => [name, String(value)]);
  const headers: Record<string, string> = Object.fromEntries(entries);
  const [, path = "", query] = /^([^?]*)\??(.*)$/.exec(request.url ?? "") ?? [];
  const origins = publicUrl ? [publicUrl] : guessOrigins(headers);

  const urls = origins.map((origin) => origin + path);
  return { method: request.method ?? "", urls, query: query || null, headers };
}

/** Without `--public-url`, only the request can say where it was sent. Some providers sign that. */
function guessOrigins(headers: Record<string, string>): string[] {
  const forwarded = (name: string) => headers[`x-forwarded-${name}`]?.split(",")[0]?.trim();
  const host = forwarded("host") || headers.host || "";
  const port = forwarded("port");
  const hosts = port && !/:\d+$/.test(host) ? [host, `${host}:${port}`] : [host];
  return hosts.flatMap((name) => [`https://${name}`, `http://${name}`]);
}
