import type { ProviderName } from "../../src/model/source.ts";

interface ProviderText {
  title: string;
  /** Which of the provider's keys is the secret. Null if the provider has none. */
  secretHint: string | null;
  /** Its signature has a timestamp, so the tolerance applies. */
  isTimed?: boolean;
}

export const PROVIDERS: Record<ProviderName, ProviderText> = {
  github: { title: "GitHub", secretHint: "The one in the webhook’s settings." },
  gitlab: {
    title: "GitLab",
    secretHint: "The webhook’s secret token, or its signing token.",
    isTimed: true,
  },
  mailgun: {
    title: "Mailgun",
    secretHint: "The HTTP webhook signing key, which is not an API key.",
    isTimed: true,
  },
  meta: { title: "Meta (WhatsApp, Messenger)", secretHint: "The app secret." },
  teams: {
    title: "Microsoft Teams",
    secretHint: "The security token that Teams shows for the outgoing webhook.",
  },
  pagerduty: { title: "PagerDuty", secretHint: "The secret of the webhook subscription." },
  shopify: { title: "Shopify", secretHint: "The app’s client secret." },
  slack: { title: "Slack", secretHint: "The app’s signing secret.", isTimed: true },
  stripe: {
    title: "Stripe",
    secretHint: "The endpoint’s signing secret, which starts with whsec_.",
    isTimed: true,
  },
  twilio: { title: "Twilio", secretHint: "The account’s auth token." },
  "standard-webhooks": {
    title: "Standard Webhooks",
    secretHint: "It starts with whsec_.",
    isTimed: true,
  },
  hmac: { title: "Custom HMAC", secretHint: "The one that the sender signs with.", isTimed: true },
  basic: { title: "Basic authentication", secretHint: "Write it as user:password." },
  token: { title: "Token", secretHint: "The token that the sender includes." },
  none: { title: "No signature", secretHint: null },
};
