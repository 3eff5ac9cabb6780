import type { Target } from "../../model/destination.ts";
import { STANDARD_VERIFICATION, type Verification } from "../../model/retry-policy.ts";
import type { StoredSigning } from "../../model/signing.ts";
import { publicKeyOf } from "../../signing/ed25519.ts";
import { HMAC_PRESETS } from "../../signing/presets.ts";
import { carriesSeveralSignatures, type HeaderScheme } from "../../signing/signature-headers.ts";

// How a receiver checks a destination's requests. It is written from the description that signs
// them, so the two cannot disagree. Code is between backticks, as in Markdown.

const PROVIDERS = { github: "GitHub", stripe: "Stripe", shopify: "Shopify", slack: "Slack" };

const MEANINGS: Record<string, string> = {
  body: "the raw body",
  id: "the event's id",
  timestamp: "the time of the attempt in Unix seconds",
  timestampMs: "the time of the attempt in Unix milliseconds",
  timestampIso: "the time of the attempt in ISO 8601",
  type: "the event's type",
  idempotencyKey: "the event's idempotency key, or else its id",
  url: "the URL of your endpoint",
};

const KEYS = {
  text: "your signing secret, as text",
  base64: "your signing secret, decoded from base64",
  hex: "your signing secret, decoded from hex",
};

/** Each way to verify, the destination's own first. */
export function describeVerification({ signing }: Target): Verification[] {
  const own = signing && describeSigning(signing);
  return own ? [own, STANDARD_VERIFICATION] : [STANDARD_VERIFICATION];
}

function describeSigning({ scheme, keyring }: StoredSigning): Verification | null {
  if (scheme === "svix") {
    const summary =
      "Svix's libraries can check each request. `svix-id`, `svix-timestamp` and `svix-signature` repeat the headers of Standard Webhooks.";
    return { title: "Svix", summary, steps: [] };
  }
  if (!keyring) return null;
  if (scheme === "ed25519") return describeEd25519(publicKeyOf(keyring.secret));
  if (typeof scheme !== "string") {
    const summary = "Each request has a signature that is made with your signing secret.";
    return { title: "Signature header", summary, steps: stepsOf(scheme) };
  }

  const title = PROVIDERS[scheme];
  const summary = `Each request is signed as ${title} signs, so its libraries can check it with your signing secret.`;
  return { title, summary, steps: stepsOf(HMAC_PRESETS[scheme]) };
}

function describeEd25519(publicKey: string): Verification {
  return {
    title: "Ed25519",
    summary: "Each request can be checked with a public key, so you need to keep no secret.",
    steps: [
      "Join the `webhook-id` header, the `webhook-timestamp` header and the raw body with full stops.",
      `The public key is ${code(publicKey)}: 32 bytes in base64, after the prefix.`,
      "Verify each space-separated entry of `webhook-signature` that starts with `v1a,`. The rest of it is an Ed25519 signature in base64. One valid signature is enough.",
      "Refuse a timestamp that is over five minutes from your clock.",
    ],
  };
}

function stepsOf({ content, headers, hash, encoding, secretEncoding }: HeaderScheme): string[] {
  const templates = [content, ...Object.values(headers)].join();
  const meanings = Object.entries(MEANINGS)
    .filter(([name]) => templates.includes(`{${name}}`))
    .map(([name, meaning]) => `${code(`{${name}}`)} is ${meaning}`);
  const lines = Object.entries(headers).map(([name, template]) => code(`${name}: ${template}`));
  const hasSeveral = Object.values(headers).some(carriesSeveralSignatures);

  return [
    `Read ${lines.join(" and ")}.`,
    `Build the text ${code(content)}${meanings.length > 0 ? `, where ${meanings.join(", and ")}` : ""}.`,
    `Compute its HMAC-${hash.toUpperCase()}. The key is ${KEYS[secretEncoding]}.`,
    `Compare its ${encoding} with \`{signature}\`, in constant time.` +
      (hasSeveral
        ? " While a secret is being rotated there are several, and one match is enough."
        : ""),
    ...(content.includes("{timestamp")
      ? ["Refuse a time that is over five minutes from your clock."]
      : []),
  ];
}

/** A template is a caller's text, so nothing in it may end the span. */
function code(text: string): string {
  const oneLine = JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"');
  return `\`${oneLine.replaceAll("`", "\\u0060")}\``;
}
