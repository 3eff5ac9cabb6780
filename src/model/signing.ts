import { z } from "zod";
import { quote } from "./errors.ts";
import { text } from "./fields.ts";
import type { Keyring } from "./keyring.ts";
import { headers } from "./target-fields.ts";

const SIGNING_PRESETS = ["github", "stripe", "shopify", "slack", "svix", "ed25519"] as const;

const PLACEHOLDERS = [
  "id",
  "timestamp",
  "timestampMs",
  "timestampIso",
  "type",
  "idempotencyKey",
  "url",
];

/** Each `{url}` can add 2 KB to a header. */
const MAX_PLACEHOLDERS = 20;

export const RECIPE_DEFAULTS = {
  secretEncoding: "text",
  hash: "sha256",
  encoding: "hex",
  content: "{body}",
} as const;

export const signingSecret = z.string().trim().pipe(text(1000).min(1));

export const recipeFields = {
  secretEncoding: z
    .enum(["text", "base64", "hex"])
    .describe("How `secret` becomes the HMAC's key."),
  hash: z.enum(["sha1", "sha256", "sha512"]),
  encoding: z.enum(["hex", "base64", "base64url"]).describe("Of the signature."),
  content: text(500).min(1).describe("What is signed, such as `{timestamp}.{body}`."),
};

export const signingFields = {
  preset: z.enum(SIGNING_PRESETS),
  secret: signingSecret.describe("The one that the receiver checks with. Masked when read."),
  ...recipeFields,
  headers: headers.describe("Each value is a template, such as `t={timestamp},v1={signature}`."),
};

export const signingSchema = z.object(signingFields).partial();

export const signingInput = z
  .strictObject(signingFields)
  .partial()
  .superRefine((signing, context) => {
    const problems = signing.preset ? problemsOfPreset(signing) : problemsOfScheme(signing);
    for (const [path, message] of problems) context.addIssue({ code: "custom", path, message });
  })
  .describe("Headers to send besides the standard ones: a `preset`, or a scheme of your own.");

export type Signing = z.output<typeof signingSchema>;
export type SigningPreset = (typeof SIGNING_PRESETS)[number];
export type CustomScheme = Required<Omit<Signing, "preset" | "secret">>;

/** A destination's `signing` as it is stored. Under `ed25519`, its secrets are private keys. */
export interface StoredSigning {
  scheme: SigningPreset | CustomScheme;
  /** Null if the scheme has no secret of its own. */
  keyring: Keyring | null;
}

type Problem = [path: string[], message: string];

function* problemsOfPreset({ preset, secret, ...scheme }: Signing): Iterable<Problem> {
  for (const [name, value] of Object.entries(scheme)) {
    if (value !== undefined) yield [[name], "cannot be combined with a preset; remove one of them"];
  }
  if (preset === "svix" && secret !== undefined) {
    yield [["secret"], "is not used by svix, which signs with the destination's own secret"];
  }
  if (preset !== "svix" && preset !== "ed25519" && secret === undefined) {
    yield [["secret"], "is required: it is the one that the receiver checks with"];
  }
}

function* problemsOfScheme({ secret, content = "", headers = {} }: Signing): Iterable<Problem> {
  const templates = Object.entries(headers);
  if (templates.length === 0) return yield [["headers"], "is required, unless there is a preset"];

  const inContent = problemOfContent(content);
  if (inContent) yield [["content"], inContent];
  for (const [name, template] of templates) {
    const inHeader = problemOfTemplate(template, "signature");
    if (inHeader) return yield [["headers", name], inHeader];
  }

  const all = Object.values(headers).join();
  if (all.split("{").length - 1 > MAX_PLACEHOLDERS) {
    yield [["headers"], `must have at most ${MAX_PLACEHOLDERS} placeholders in all`];
  }
  if (all.includes("{signature}") && secret === undefined) yield [["secret"], "is required"];
  if (!all.includes("{signature}") && secret !== undefined) {
    yield [["headers"], "must have {signature} in one of its values"];
  }
}

/** What is wrong with the template of what is signed, to follow the field's name. */
export function problemOfContent(content: string): string | null {
  const repeatsBody = content.split("{body}").length > 2;
  return problemOfTemplate(content, "body") ?? (repeatsBody ? "may have {body} only once" : null);
}

/** A brace before a quote is text, so that a header can be JSON. */
function problemOfTemplate(template: string, own: "body" | "signature"): string | null {
  const known = [...PLACEHOLDERS, own].map((name) => `{${name}}`);
  const written = template.match(/\$?\{(?!")[^}]*\}?/g) ?? [];
  const unknown = written.find((placeholder) => !known.includes(placeholder));
  if (unknown) return `has the unknown placeholder ${quote(unknown)}; use ${known.join(", ")}`;

  const isBalanced = template.split("{").length === template.split("}").length;
  return isBalanced ? null : "has a brace without its pair";
}

/** What is wrong with a secret under a scheme, to follow the field's name. Null if nothing is. */
export function problemOfSecret(secret: string, scheme: StoredSigning["scheme"]): string | null {
  if (scheme === "ed25519") {
    const isKey = /^whsk_([A-Za-z0-9+/]{43}=|[A-Za-z0-9+/]{86}==)$/.test(secret);
    return isKey
      ? null
      : 'must be "whsk_" and a private key in base64; leave it out to have one made';
  }

  const encoding = typeof scheme === "string" ? "text" : scheme.secretEncoding;
  return isEncodedAs(encoding, secret) ? null : `is not ${encoding}, which its encoding says it is`;
}

export function isEncodedAs(encoding: CustomScheme["secretEncoding"], secret: string): boolean {
  const shapes = {
    text: /./s,
    hex: /^(whsec_)?([\da-f]{2})+$/i,
    base64: /^(whsec_)?([\w+/-]{4})*([\w+/-]{4}|[\w+/-]{3}=?|[\w+/-]{2}(==)?)$/,
  };
  return shapes[encoding].test(secret);
}
