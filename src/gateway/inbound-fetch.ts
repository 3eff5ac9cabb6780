import { ReknockError, STATUS_OF_CODE } from "../model/errors.ts";
import { payloadTooLarge } from "../model/new-event.ts";
import { UnverifiedError } from "./inbound-checks.ts";
import type { InboundRequest } from "./inbound-event.ts";
import type { InboundWebhooks } from "./inbound-webhooks.ts";

const METHODS = ["POST", "GET", "HEAD"];

/** What `/in/{sourceId}` does, for a program that has an HTTP server of its own. */
export function inboundFetchHandler(inboundWebhooks: InboundWebhooks, maxPayload: number) {
  return async (sourceId: string, request: Request): Promise<Response> => {
    if (request.bodyUsed) {
      throw new TypeError("The request's body has been read already. Pass the request untouched.");
    }
    if (!METHODS.includes(request.method)) {
      const message = `There is no route for ${request.method}. Send a source's events with POST.`;
      return toRefusal(new ReknockError("not_found", message));
    }
    try {
      const { receipt, answer } = await inboundWebhooks.receive(sourceId, () =>
        readRequest(request, maxPayload),
      );
      if (!answer) return Response.json(receipt);

      const headers = { "x-content-type-options": "nosniff", ...answer.headers };
      return new Response(answer.body, { headers });
    } catch (error) {
      if (error instanceof ReknockError) return toRefusal(error);
      throw error;
    }
  };
}

async function readRequest(request: Request, maxPayload: number): Promise<InboundRequest> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling the stream could cut the connection before the 413 is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > maxPayload) throw payloadTooLarge("The payload", maxPayload);
    chunks.push(chunk);
  }

  const { origin, pathname, search } = new URL(request.url);
  return {
    method: request.method,
    urls: [origin + pathname],
    query: search.slice(1) || null,
    headers: Object.fromEntries(request.headers),
    body: Buffer.concat(chunks),
  };
}

function toRefusal(error: ReknockError): Response {
  const { code, message: detail, retryAfterMs } = error;
  const status = STATUS_OF_CODE[code];
  const headers = new Headers({ "content-type": "application/problem+json" });
  if (retryAfterMs) headers.set("retry-after", String(Math.ceil(retryAfterMs / 1000)));
  if (error instanceof UnverifiedError && error.authenticate) {
    headers.set("www-authenticate", error.authenticate);
  }
  return Response.json({ status, code, detail }, { status, headers });
}
