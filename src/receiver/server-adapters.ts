import type { IncomingMessage, ServerResponse } from "node:http";
import type { ReceiverResponse } from "./responses.ts";
import type { IncomingRequest } from "./verify-request.ts";

type Receive = (request: IncomingRequest) => Promise<ReceiverResponse>;

export function fetchHandler(receive: Receive) {
  return async (request: Request): Promise<Response> => {
    const { status, headers, text } = await receive({
      method: request.method,
      headers: Object.fromEntries(request.headers),
      chunks: request.bodyUsed ? null : chunksOfRequest(request),
    });
    return new Response(text, { status, headers });
  };
}

/**
 * Never cancels the stream: for an oversized body, that could cut the connection before the 413.
 */
async function* chunksOfRequest(request: Request): AsyncIterable<Uint8Array> {
  if (request.body) yield* request.body.values({ preventCancel: true });
}

export function nodeHandler(receive: Receive) {
  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const entries = Object.entries(request.headers).map(([name, value]) => [name, String(value)]);
    const { status, headers, text } = await receive({
      method: request.method,
      headers: Object.fromEntries(entries),
      chunks: chunksOfMessage(request),
    });

    // Drain the body: a sender that is still writing may not read the response until it finishes.
    request.resume();

    // A framework's own timeout may have answered while the handler ran.
    if (!response.headersSent) response.writeHead(status, headers).end(text);
  };
}

function chunksOfMessage(request: IncomingMessage): IncomingRequest["chunks"] {
  // `express.raw()` leaves the original bytes in `request.body`.
  if ("body" in request && request.body instanceof Uint8Array) return [request.body];

  return request.readableDidRead ? null : request.iterator({ destroyOnReturn: false });
}
