import { z } from "zod";
import { isAlertSource } from "./built-in-sources.ts";
import {
  anyId,
  booleanOrText,
  duration,
  line,
  ownId,
  readOnly,
  tenant,
  timestamp,
  wantedId,
} from "./fields.ts";
import { sourceHealthSchema } from "./health.ts";
import { pageFields } from "./page.ts";
import { patchOf } from "./settings.ts";
import { problemOfContent, RECIPE_DEFAULTS, recipeFields } from "./signing.ts";
import { anyHeaderName } from "./target-fields.ts";

const PROVIDER_NAMES = [
  "github",
  "stripe",
  "shopify",
  "slack",
  "twilio",
  "meta",
  "mailgun",
  "pagerduty",
  "gitlab",
  "teams",
  "standard-webhooks",
  "hmac",
  "basic",
  "token",
  "none",
] as const;

export function isInbound(source: string): boolean {
  return source !== "api" && !isAlertSource(source);
}

export const ownSourceId = ownId.refine(isInbound, "names a built-in source; choose another");

const hmacFields = {
  header: anyHeaderName.default("x-signature").describe("Where the signature is."),
  hash: recipeFields.hash.default(RECIPE_DEFAULTS.hash),
  encoding: recipeFields.encoding.default(RECIPE_DEFAULTS.encoding),
  secretEncoding: recipeFields.secretEncoding.default(RECIPE_DEFAULTS.secretEncoding),
  content: recipeFields.content.default(RECIPE_DEFAULTS.content),
  timestampHeader: anyHeaderName
    .optional()
    .describe(
      "Where the timestamp is. If this is `header` too, it is that header's `t=` or `ts=`.",
    ),
  idHeader: anyHeaderName.optional().describe("Where the sender's event id is, if anywhere."),
  typeHeader: anyHeaderName.optional().describe("Where its event type is, if anywhere."),
};

/** The placeholders that are read from a header, by the field that names the header. */
const PLACEHOLDERS_IN = {
  timestampHeader: /\{timestamp(Ms|Iso)?\}/,
  idHeader: /\{(id|idempotencyKey)\}/,
  typeHeader: /\{type\}/,
};

const hmac = z.strictObject(hmacFields).superRefine((scheme, context) => {
  const refuse = (name: string, message: string) =>
    context.addIssue({ code: "custom", path: [name], message });

  const inContent = problemOfContent(scheme.content);
  if (inContent) refuse("content", inContent);
  else if (!/\{\w+\}/.test(scheme.content))
    refuse("content", "must have a placeholder such as {body}");

  for (const [name, placeholders] of Object.entries(PLACEHOLDERS_IN)) {
    const [used] = placeholders.exec(scheme.content) ?? [];
    if (used && !Reflect.get(scheme, name)) {
      refuse(name, `is required, because ${used} is signed: name the header that has it`);
    }
  }
});

const parameterName = z
  .string()
  .trim()
  .regex(/^[\w.[\]-]{1,200}$/, 'must be only the name of the parameter, such as "token"');

const tokenFields = {
  header: anyHeaderName.optional().describe("`Authorization`, if there is no `query` either."),
  query: parameterName.optional().describe("The name of a query parameter."),
};

const bodyPath = z
  .string()
  .trim()
  .max(200)
  // People who know JSONPath write "$.items[0].id".
  .overwrite((path) => path.replace(/\[(\d+)\]/g, ".$1").replace(/^\$?\./, ""))
  .regex(
    /^[^\p{C}.]+(\.[^\p{C}.]+){0,9}$/u,
    'must be names with dots between them, such as "data.id"',
  );

const limitFields = {
  perSecond: z.number().min(0.001).max(1_000_000).nullable().describe("Null is no limit."),
};

const secretText = z.string().trim().pipe(line(1000));

const secret = secretText.describe(
  "The one that the provider signs with or sends. For `basic`, it is `user:password`.",
);

const fields = {
  name: line(200),
  provider: z.enum(PROVIDER_NAMES),
  tenant,
  tolerance: duration("1s", "7d").describe("How far a signed timestamp may be from now."),
  hmac: hmac.nullable().describe("For the provider `hmac` only."),
  token: z.strictObject(tokenFields).nullable().describe("For the provider `token` only."),
  verifyToken: secretText.nullable().describe("For the provider `meta` only. Masked when read."),
  idPath: bodyPath.nullable().describe("Where the body has the event's id, such as `data.id`."),
  typePath: bodyPath.nullable().describe("Where the body has the event's type."),
};

const inputFields = {
  ...fields,
  limits: z.strictObject(limitFields).partial().nullable(),
  secret,
  id: readOnly,
  url: readOnly,
  refusals: readOnly,
  health: readOnly,
  createdAt: readOnly,
  updatedAt: readOnly,
};

export const sourceInput = z
  .strictObject({ ...inputFields, id: wantedId })
  .partial()
  .required({ name: true, provider: true });

export const sourcePatch = patchOf({
  ...inputFields,
  hmac: z.record(z.string(), z.string().nullable()),
  token: patchOf(tokenFields),
});

export const sourceRotationInput = z.strictObject({
  secret,
  overlap: duration("0ms").default("24h").describe("How long the old secret is also accepted."),
});

export const sourceQuery = z.strictObject({
  tenant: tenant.optional(),
  troubled: booleanOrText.optional().describe("Refusing every request, or with no destination."),
  ...pageFields,
});

export const sourceSchema = z.object({
  id: anyId,
  url: z.string().describe("Give this to the provider."),
  ...fields,
  hmac: z.object(hmacFields).nullable(),
  token: z.object(tokenFields).nullable(),
  verifyToken: z.string().nullable().describe("Masked. Null if there is none."),
  limits: z.object(limitFields),
  refusals: z.object({
    count: z.int(),
    lastCause: z.string().nullable(),
    lastAt: timestamp.nullable(),
  }),
  health: sourceHealthSchema,
  createdAt: timestamp,
  updatedAt: timestamp,
});

export const DEFAULT_HMAC = hmac.parse({});

export type ProviderName = (typeof PROVIDER_NAMES)[number];
export type SourceInput = z.input<typeof sourceInput>;
export type SourcePatch = z.input<typeof sourcePatch>;
export type Source = z.output<typeof sourceSchema>;
export type SourceConfig = Pick<
  Source,
  "name" | "provider" | "tolerance" | "hmac" | "token" | "idPath" | "typePath" | "limits"
>;

/** Adds the fields that a source lacks if it was stored before they existed. */
export function parseSourceConfig(json: string): SourceConfig {
  const stored: Pick<SourceConfig, "name" | "provider" | "tolerance" | "hmac"> = JSON.parse(json);
  const added = { token: null, idPath: null, typePath: null, limits: { perSecond: null } };
  return { ...added, ...stored, hmac: stored.hmac && { ...DEFAULT_HMAC, ...stored.hmac } };
}
