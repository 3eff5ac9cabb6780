import { asSvixHeaders } from "../standard-webhooks.ts";
import { signedHeadersInSteps, verifyInSteps } from "../standard-webhooks-in-steps.ts";
import type { Inbound, Provider } from "./provider.ts";

export const standardWebhooks: Provider = {
  verify: (request, secret, now, { toleranceSeconds }) =>
    verifyInSteps(standardHeaders(request), request.body, secret, now, toleranceSeconds),

  bodyFields: { type: {} },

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

function standardHeaders({ headers }: Inbound): Record<string, string | undefined> {
  const names = ["id", "timestamp", "signature"];
  return Object.fromEntries(
    names.map((name) => [`webhook-${name}`, headers[`webhook-${name}`] ?? headers[`svix-${name}`]]),
  );
}
