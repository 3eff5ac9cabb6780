import { github } from "./github.ts";
import { hmac } from "./hmac.ts";
import { none } from "./none.ts";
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
