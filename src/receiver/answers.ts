/** What the sender is told. The status decides what it does next; the text is for its history. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  text: string;
}

function answer(status: number, text: string, headers: Record<string, string> = {}): Answer {
  return { status, text, headers: { "content-type": "text/plain; charset=utf-8", ...headers } };
}

export const HANDLED = answer(200, "Handled.");

export const DUPLICATE = answer(200, "Handled before.");

/** Says nothing of the error, whose message may hold anything that the application knows. */
export const FAILED = answer(500, "The event could not be handled; see the consumer's log.");

/** A 500, so that the events outlast the mistake. */
export const ALREADY_PARSED = answer(
  500,
  "Something read the request's body before the receiver did, and a signature can be checked " +
    "only against the original bytes. Express: add the route before express.json() and other " +
    "parsers. Fastify: remove the content type parsers in the route's plugin. Hono and other " +
    "Fetch-style servers: pass the Request on before anything reads it, or read a clone().",
);

export const NOT_POST = answer(405, "Webhooks are sent with POST.", { allow: "POST" });

export const UNSIGNED = answer(
  401,
  "webhook-id, webhook-timestamp or webhook-signature is missing or malformed.",
);

export const WRONG_SIGNATURE = answer(
  401,
  "No signature matches. Check that both sides have the same secret, and that nothing between " +
    "them changes the body.",
);

export const CUT_SHORT = answer(408, "The body did not arrive whole.");

/** A 408 is retried where a 401 is not, and a retry is signed with a fresh timestamp. */
export function stale(toleranceSeconds: number): Answer {
  return answer(
    408,
    `The signature is right, but webhook-timestamp is over ${toleranceSeconds} s from the ` +
      "consumer's clock. If this goes on, check the clocks on both sides.",
  );
}

export function tooLarge(maxBodyBytes: number): Answer {
  return answer(413, `The body is over the receiver's maxBodyBytes, ${maxBodyBytes}.`);
}

export function rejected(reason: string): Answer {
  return answer(422, reason);
}

/** On a 429 or a 503, `Retry-After` would hold back every other event as well. */
export function retryAfter(seconds: number, reason: string): Answer {
  return answer(500, reason, { "retry-after": String(seconds) });
}
