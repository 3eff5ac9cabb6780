import type { Inbound, Provider } from "./provider.ts";
import { checkSignatures, hmacOf, missing } from "./signature.ts";

const HEADER = "x-shopify-hmac-sha256";

export const shopify: Provider = {
  *verify(request, secret) {
    const given = headerOf(request, "hmac-sha256");
    if (!given) return missing(HEADER);
    const digest = yield* hmacOf("sha256", secret, "", request.body);
    return checkSignatures(HEADER, [given], digest.toString("base64"));
  },

  read: (request) => ({
    kind: "event",
    id: headerOf(request, "webhook-id"),
    type: headerOf(request, "topic"),
  }),
};

/** Shopify's Events subscriptions leave out the "x-". */
function headerOf({ headers }: Inbound, name: string): string | undefined {
  return headers[`x-shopify-${name}`] ?? headers[`shopify-${name}`];
}
