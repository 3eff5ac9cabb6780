import { signedHeaders, verify } from "../standard-webhooks.ts";
import { fieldsOf } from "./fields.ts";
import type { Inbound, Provider } from "./provider.ts";

export const standardWebhooks: Provider = {
  verify: (request, secret, now, { toleranceSeconds }) =>
    verify(standardHeaders(request), request.body, secret, now, toleranceSeconds),

  read: (request) => ({
    kind: "event",
    id: standardHeaders(request)["webhook-id"],
    type: fieldsOf(request).type ?? request.headers["reknock-event-type"],
  }),

  // The gateway sets the `webhook-` headers of a delivery itself, so only `svix-` ones are renewed.
  renewSignature({ headers, body }, secrets, now) {
    const id = headers["svix-id"];
    if (!id) return {};

    const signed = signedHeaders({ id, timestamp: Math.floor(now / 1000), body }, secrets);
    return Object.fromEntries(
      Object.entries(signed).map(([name, value]) => [name.replace("webhook", "svix"), value]),
    );
  },
};

function standardHeaders({ headers }: Inbound): Record<string, string | undefined> {
  const names = ["id", "timestamp", "signature"];
  return Object.fromEntries(
    names.map((name) => [`webhook-${name}`, headers[`webhook-${name}`] ?? headers[`svix-${name}`]]),
  );
}
