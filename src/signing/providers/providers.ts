import type { Steps } from "../hash-in-steps.ts";
import { github } from "./github.ts";
import { hmac } from "./hmac.ts";
import { none } from "./none.ts";
import type { Inbound } from "./provider.ts";
import { shopify } from "./shopify.ts";
import { slack } from "./slack.ts";
import { standardWebhooks } from "./standard-webhooks.ts";
import { stripe } from "./stripe.ts";

export const PROVIDERS = {
  github,
  stripe,
  shopify,
  slack,
  "standard-webhooks": standardWebhooks,
  hmac,
  none,
};

/** Fresh signature headers if the provider's signatures go stale, and otherwise none. */
export function* renewSignature(
  request: Inbound,
  { provider, secrets }: { provider: keyof typeof PROVIDERS; secrets: string[] },
  now: number,
): Steps<Record<string, string>> {
  const renewal = PROVIDERS[provider].renewSignature?.(request, secrets, now);
  return renewal ? yield* renewal : {};
}
