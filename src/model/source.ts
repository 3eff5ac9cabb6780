import { z } from "zod";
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
import { anyHeaderName } from "./target-fields.ts";
import { isAlertSource } from "./topics.ts";

export const PROVIDER_NAMES = [
  "github",
  "stripe",
  "shopify",
  "slack",
  "standard-webhooks",
  "hmac",
  "none",
] as const;

export function isInbound(source: string): boolean {
  return source !== "api" && !isAlertSource(source);
}

export const ownSourceId = ownId.refine(isInbound, "names a built-in source; choose another");

const hmac = z.strictObject({
  header: anyHeaderName.default("x-signature").describe("Where the signature is."),
  hash: z.enum(["sha1", "sha256", "sha512"]).default("sha256"),
  encoding: z.enum(["hex", "base64", "base64url"]).default("hex"),
  idHeader: anyHeaderName.optional().describe("Where the sender's event id is, if anywhere."),
  typeHeader: anyHeaderName.optional().describe("Where its event type is, if anywhere."),
});

const secret = z.string().trim().pipe(line(1000)).describe("The one that the provider signs with.");

const fields = {
  name: line(200),
  provider: z.enum(PROVIDER_NAMES),
  tenant,
  tolerance: duration("1s", "7d").describe("How far a signed timestamp may be from now."),
  hmac: hmac.nullable().describe("For the provider `hmac` only."),
};

const inputFields = {
  ...fields,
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
  hmac: z.object(hmac.shape).nullable(),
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
export type SourceConfig = Pick<Source, "name" | "provider" | "tolerance" | "hmac">;
