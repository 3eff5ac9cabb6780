import type { IncomingMessage, ServerResponse } from "node:http";
import type { ReceivedEvent } from "./event.ts";
import { handleOnce } from "./handle-once.ts";
import { configure, printError, type ReceiverOptions } from "./options.ts";
import { ALREADY_PARSED, FAILED, type ReceiverResponse } from "./responses.ts";
import { fetchHandler, nodeHandler } from "./server-adapters.ts";
import { type IncomingRequest, verifyRequest } from "./verify-request.ts";

/** Both functions work unbound, and turn every failure into an HTTP response. */
export interface Receiver {
  /** For Hono and any other server that has a `Request` and wants a `Response`. */
  fetch: (request: Request) => Promise<Response>;
  /** For `node:http`, Express and Fastify. */
  node: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
}

/**
 * Creates a request handler that verifies Standard Webhooks signatures, drops duplicates, and
 * responds with a status that tells the sender whether to retry.
 */
export function createReceiver<Transaction>(options: ReceiverOptions<Transaction>): Receiver {
  const configuration = configure(options);
  const handle = handleOnce(configuration);

  async function report(error: unknown, event?: ReceivedEvent): Promise<void> {
    try {
      await configuration.onError(error, event);
    } catch (failure) {
      printError(new AggregateError([error, failure], "onError failed as well."), event);
    }
  }

  async function receive(request: IncomingRequest): Promise<ReceiverResponse> {
    let event: ReceivedEvent | undefined;
    try {
      const verification = await verifyRequest(request, configuration);
      if (!verification.ok) {
        if (verification.response === ALREADY_PARSED) void report(new Error(ALREADY_PARSED.text));
        return verification.response;
      }

      event = verification.event;
      return await handle(event);
    } catch (error) {
      void report(error, event);
      return FAILED;
    }
  }

  return { fetch: fetchHandler(receive), node: nodeHandler(receive) };
}
