import type { Steps } from "../hash-in-steps.ts";
import { HMAC_PRESETS, SHA256_HEX } from "../presets.ts";
import { basic, token } from "./credentials.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";
import { hmac } from "./hmac.ts";
import { mailgun } from "./mailgun.ts";
import { meta } from "./meta.ts";
import { none } from "./none.ts";
import type { Outbound, Provider, SourceSettings } from "./provider.ts";
import { shopify } from "./shopify.ts";
import { identifiedBy, signedWith } from "./signed-with.ts";
import { slack } from "./slack.ts";
import { standardWebhooks } from "./standard-webhooks.ts";
import { teams } from "./teams.ts";
import { twilio } from "./twilio.ts";

// A provider that signs with an HMAC, and has its id and type in the body, is only data.

const stripe: Provider = {
  ...signedWith(HMAC_PRESETS.stripe),
  ...identifiedBy({ id: "id", type: "type" }),
};

const pagerduty: Provider = {
  ...signedWith({
    ...SHA256_HEX,
    content: "{body}",
    headers: { "X-PagerDuty-Signature": "v1={signature}" },
  }),
  ...identifiedBy({ id: "event.id", type: "event.event_type" }),
};

export const PROVIDERS = {
  github,
  stripe,
  shopify,
  slack,
  twilio,
  meta,
  mailgun,
  pagerduty,
  gitlab,
  teams,
  "standard-webhooks": standardWebhooks,
  hmac,
  basic,
  token,
  none,
};

/** What is needed of a source to sign its events again. */
export interface Signer extends SourceSettings {
  provider: keyof typeof PROVIDERS;
  secrets: string[];
}

/** Fresh signature headers if the provider's cover the time or the URL, and otherwise none. */
export function* renewSignature(
  request: Outbound,
  signer: Signer,
  now: number,
): Steps<Record<string, string>> {
  const renewal = PROVIDERS[signer.provider].renewSignature?.(request, signer.secrets, now, signer);
  return renewal ? yield* renewal : {};
}
