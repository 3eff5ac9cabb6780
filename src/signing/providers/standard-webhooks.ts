import { asSvixHeaders, challengeResponse, keyOf } from "../standard-webhooks.ts";
import { signedHeadersInSteps } from "../standard-webhooks-in-steps.ts";
import type { Inbound, Provider } from "./provider.ts";
import { signedWith } from "./signed-with.ts";

export const { verify: verifyStandard } = signedWith({
  secretEncoding: "base64",
  hash: "sha256",
  encoding: "base64",
  content: "{id}.{timestamp}.{body}",
  headers: {
    "webhook-id": "{id}",
    "webhook-timestamp": "{timestamp}",
    "webhook-signature": "v1,{signature}",
  },
});

export const standardWebhooks: Provider = {
  handshake({ method, headers }, { secret }) {
    const challenge = headers["webhook-challenge"];
    if (method !== "POST" || !challenge) return null;

    const response = challengeResponse("v1", keyOf(secret), challenge);
    return { headers: { "webhook-challenge-response": response } };
  },

  verify: (request, expectation) =>
    verifyStandard({ ...request, headers: standardHeaders(request) }, expectation),

  paths: ["type"],

  read: (request, { type }) => ({
    kind: "event",
    id: standardHeaders(request)["webhook-id"],
    type: type ?? request.headers["reknock-event-type"],
  }),

  // The gateway sets the `webhook-` headers of a delivery itself, so only `svix-` ones are renewed.
  *renewSignature({ headers, body }, secrets, now) {
    const id = headers["svix-id"];
    if (!id) return {};

    const message = { id, timestamp: Math.floor(now / 1000), body };
    return asSvixHeaders(yield* signedHeadersInSteps(message, secrets));
  },
};

function standardHeaders({ headers }: Inbound): Record<string, string> {
  return Object.fromEntries(
    ["id", "timestamp", "signature"].map((name) => [
      `webhook-${name}`,
      headers[`webhook-${name}`] ?? headers[`svix-${name}`] ?? "",
    ]),
  );
}
