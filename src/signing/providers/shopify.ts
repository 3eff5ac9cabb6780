import { HMAC_PRESETS } from "../presets.ts";
import type { Inbound, Provider } from "./provider.ts";
import { signedWith } from "./signed-with.ts";

const { verify } = signedWith(HMAC_PRESETS.shopify);

export const shopify: Provider = {
  verify(request, expectation) {
    const headers = { "x-shopify-hmac-sha256": headerOf(request, "hmac-sha256") ?? "" };
    return verify({ ...request, headers }, expectation);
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
