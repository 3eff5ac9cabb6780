/**
 * The response to a webhook. The status decides whether the sender retries. The text appears in the
 * sender's delivery history.
 */
export interface ReceiverResponse {
  status: number;
  headers: Record<string, string>;
  text: string;
}

function textResponse(
  status: number,
  text: string,
  headers: Record<string, string> = {},
): ReceiverResponse {
  return { status, text, headers: { "content-type": "text/plain; charset=utf-8", ...headers } };
}

export const HANDLED = textResponse(200, "Handled.");

export const DUPLICATE = textResponse(200, "Handled before.");

/** Leaves out the error's message, which may contain the application's private data. */
export const FAILED = textResponse(500, "The event could not be handled; see the consumer's log.");

/** A 500, so that the sender keeps retrying the events until the set-up is fixed. */
export const ALREADY_PARSED = textResponse(
  500,
  "Something read the request's body before the receiver did, and a signature can be checked " +
    "only against the original bytes. Express: add the route before express.json() and other " +
    "parsers. Fastify: remove the content type parsers in the route's plugin. Hono and other " +
    "Fetch-style servers: pass the Request on before anything reads it, or read a clone().",
);

export const NOT_POST = textResponse(405, "Webhooks are sent with POST.", { allow: "POST" });

export const UNSIGNED = textResponse(
  401,
  "webhook-id, webhook-timestamp or webhook-signature is missing or malformed.",
);

export const WRONG_SIGNATURE = textResponse(
  401,
  "No signature matches. Check that both sides have the same secret, and that nothing between " +
    "them changes the body.",
);

/** A 500, so that the sender keeps retrying the events until the set-up is fixed. */
export const NO_ENDPOINT_ID = textResponse(
  500,
  "A v2a signature or challenge needs the endpoint's id as well as the public key. Pass the one " +
    "that the sender gave you as endpointId.",
);

export function challengeAnswered(proof: string): ReceiverResponse {
  const text = "This is a webhook-challenge, and no event.";
  return textResponse(200, text, { "webhook-challenge-response": proof });
}

export const INCOMPLETE_BODY = textResponse(408, "The body did not arrive whole.");

/** A 408 rather than a 401, because the sender retries a 408, and with a fresh timestamp. */
export function staleTimestamp(toleranceSeconds: number): ReceiverResponse {
  return textResponse(
    408,
    `The signature is right, but webhook-timestamp is over ${toleranceSeconds} s from the ` +
      "consumer's clock. If this goes on, check the clocks on both sides.",
  );
}

export function tooLarge(maxBodyBytes: number): ReceiverResponse {
  return textResponse(413, `The body is over the receiver's maxBodyBytes, ${maxBodyBytes}.`);
}

export function rejected(reason: string): ReceiverResponse {
  return textResponse(422, reason);
}

/** A 500, because `Retry-After` on a 429 or a 503 would hold back every other event as well. */
export function retryAfter(seconds: number, reason: string): ReceiverResponse {
  return textResponse(500, reason, { "retry-after": String(seconds) });
}
