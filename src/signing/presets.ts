import type { HeaderScheme } from "./signature-headers.ts";

export interface Preset extends HeaderScheme {
  /** Headers that the provider's libraries expect. An inbound event's or the destination's own win. */
  defaultHeaders: Record<string, string>;
}

export const SHA256_HEX = { secretEncoding: "text", hash: "sha256", encoding: "hex" } as const;

/** How each provider signs what it sends. */
export const HMAC_PRESETS = {
  github: {
    ...SHA256_HEX,
    content: "{body}",
    headers: { "X-Hub-Signature-256": "sha256={signature}" },
    defaultHeaders: { "x-github-event": "{type}", "x-github-delivery": "{id}" },
  },
  stripe: {
    ...SHA256_HEX,
    content: "{timestamp}.{body}",
    headers: { "Stripe-Signature": "t={timestamp},v1={signature}" },
    defaultHeaders: {},
  },
  shopify: {
    ...SHA256_HEX,
    encoding: "base64",
    content: "{body}",
    headers: { "X-Shopify-Hmac-Sha256": "{signature}" },
    defaultHeaders: {
      "x-shopify-topic": "{type}",
      "x-shopify-webhook-id": "{id}",
      "x-shopify-shop-domain": "reknock.invalid",
      "x-shopify-api-version": "unstable",
    },
  },
  slack: {
    ...SHA256_HEX,
    content: "v0:{timestamp}:{body}",
    headers: { "X-Slack-Signature": "v0={signature}", "X-Slack-Request-Timestamp": "{timestamp}" },
    defaultHeaders: {},
  },
} satisfies Record<string, Preset>;
