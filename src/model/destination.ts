import { z } from "zod";
import { filter, type Transform, transform } from "./expression.ts";
import {
  anyId,
  booleanOrText,
  channels,
  duration,
  eventType,
  jsonObject,
  line,
  readOnly,
  tenant,
  text,
  timestamp,
  wantedId,
} from "./fields.ts";
import { destinationHealthSchema } from "./health.ts";
import type { Keyring } from "./keyring.ts";
import { pageFields } from "./page.ts";
import type { OwnRetry } from "./preset-edit.ts";
import {
  authFields,
  authInput,
  authSchema,
  type StoredAuth,
  type Tls,
  tlsFields,
  tlsInput,
  tlsSchema,
} from "./receiver-access.ts";
import {
  effectiveSettingsSchema,
  patchOf,
  type Settings,
  settingsInputFields,
  settingsPatchFields,
} from "./settings.ts";
import {
  type StoredSigning,
  signingFields,
  signingInput,
  signingSchema,
  signingSecret,
} from "./signing.ts";
import { headerName, headers, headerValue, secret, url } from "./target-fields.ts";

export const typePattern = z
  .string()
  .max(200)
  .regex(
    /^(\*|[\w.:/@+-]+(\.\*)?)$/,
    'must be an exact type ("invoice.paid"), a prefix ("invoice.*") or "*"',
  );

const sourceName = z
  .string()
  .regex(
    /^([\w-]{1,64}|system:tenant)$/,
    'must be "api", "system", "system:tenant" or a source\'s id',
  );

const fields = {
  url,
  tenant,
  alias: line(200).nullable().describe("A name of your own, unique within the tenant."),
  description: text(1000),
  metadata: jsonObject("8KB").describe("Your own data about it. Its tenant's portal can read it."),
  sources: z
    .array(sourceName)
    .min(1)
    .max(100)
    .describe(
      "`api`, ids of the tenant's sources, `system:tenant` for the tenant's own alerts, or " +
        "`system` for the alerts of every tenant.",
    ),
  eventTypes: z.array(typePattern).min(1).max(500),
  channels: channels.describe("If there are any, only events that have one of them are sent."),
  filter: filter.nullable(),
  headers,
  transform: transform.nullable(),
  signing: signingInput.nullable(),
  auth: authInput.nullable(),
  tls: tlsInput.nullable(),
};

const headersPatch = z.record(headerName, headerValue.nullable());

const status = z.enum(["active", "paused", "disabled"]);

const READ_ONLY_FIELDS = {
  id: readOnly,
  status: readOnly,
  health: readOnly,
  createdAt: readOnly,
  updatedAt: readOnly,
};

export const destinationInput = z
  .strictObject({ ...fields, secret, ...settingsInputFields, ...READ_ONLY_FIELDS })
  .extend({
    id: wantedId,
    status: z.unknown().meta({
      type: "string",
      enum: status.options,
      description: "Of a new destination. An existing one keeps its own.",
    }),
  })
  .partial()
  .required({ url: true });

/** What other webhook services call "active". */
const ACTIVE_WORDS = ["enabled", "on", "true", "1"];

/** The `status` of an input. It is read, and so checked, only when a destination is created. */
export const initialStatus = z.preprocess((given) => {
  if (typeof given === "object" && given !== null) return given;

  const word = String(given ?? "").toLowerCase();
  return word === "" || ACTIVE_WORDS.includes(word) ? "active" : word;
}, status);

export const destinationPatch = patchOf({
  ...fields,
  filter,
  headers: headersPatch,
  transform: patchOf(transform.shape),
  signing: patchOf({ ...signingFields, headers: headersPatch }),
  auth: patchOf({ ...authFields, clientAuth: authSchema.shape.clientAuth }),
  tls: patchOf(tlsFields),
  secret,
  ...settingsPatchFields,
  ...READ_ONLY_FIELDS,
});

export const rotationInput = z.strictObject({
  overlap: duration("0ms").default("24h").describe("How long the old secret also signs."),
  secret: secret.optional().describe("The new secret. Generated when left out."),
  signingSecret: signingSecret
    .optional()
    .describe(
      "The new secret of `signing`. Left out, it stays, except that `ed25519` gets a new key.",
    ),
});

export const testInput = z.strictObject({
  eventType: eventType.optional().describe("Send this type's example from the catalogue."),
});

export const destinationQuery = z.strictObject({
  tenant: tenant.optional(),
  status: status.optional(),
  troubled: booleanOrText.optional().describe("Failing, degraded, held or disabled."),
  health: destinationHealthSchema.shape.state.optional().describe("Its `health.state`."),
  search: line(2048)
    .optional()
    .describe("Part of its id, tenant, description, event types, or URL without credentials."),
  source: sourceName.optional().describe("One of its `sources`."),
  ...pageFields,
});

export const destinationSchema = z.object({
  id: anyId,
  url: z.string().describe("With any password masked."),
  tenant,
  alias: z.string().nullable(),
  description: z.string(),
  metadata: z.record(z.string(), z.unknown()),
  sources: z.array(z.string()),
  eventTypes: z.array(z.string()),
  channels: z.array(z.string()),
  filter: z.string().nullable(),
  headers: z.record(z.string(), z.string()).describe("With every value masked."),
  transform: z.object(transform.shape).nullable(),
  signing: signingSchema.nullable(),
  auth: authSchema.nullable(),
  tls: tlsSchema.nullable(),
  ...effectiveSettingsSchema.shape,
  status,
  health: destinationHealthSchema,
  createdAt: timestamp,
  updatedAt: timestamp,
});

export const secretSchema = z.object({
  secret: z.string(),
  signingSecret: z.string().optional().describe("The secret of `signing`, if it has one."),
  publicKey: z.string().optional().describe("Under the preset `ed25519`."),
});

export const createdDestinationSchema = destinationSchema.extend(
  secretSchema.pick({ secret: true, publicKey: true }).shape,
);

export const transitionSchema = z.object({
  id: anyId,
  destinationId: anyId,
  type: z.enum([
    "breaker-opened",
    "breaker-half-opened",
    "breaker-closed",
    "paused",
    "resumed",
    "disabled",
  ]),
  message: z.string(),
  at: timestamp,
});

export type DestinationInput = z.input<typeof destinationInput>;
export type DestinationPatch = z.input<typeof destinationPatch>;
export type DestinationStatus = z.output<typeof status>;
export type Destination = z.output<typeof destinationSchema>;
export type CreatedDestination = z.output<typeof createdDestinationSchema>;
export type Secret = z.output<typeof secretSchema>;
export type Transition = z.output<typeof transitionSchema>;

/** What was set on a destination, apart from anything secret. */
export interface DestinationConfig extends Settings, OwnRetry {
  alias?: string;
  description?: string;
  metadata?: Record<string, unknown>;
  sources?: string[];
  eventTypes?: string[];
  channels?: string[];
  filter?: string;
}

/** The parts of a destination that go into a request and may be secret. Stored encrypted. */
export interface Target extends Keyring {
  url: string;
  headers: Record<string, string>;
  /** A portal token or a tenant's key set the URL, so `--allow-network` does not apply to it. */
  publicOnly?: boolean;
  /** It is here because it may hold a credential that the receiver wants in the body. */
  transform?: Transform;
  signing?: StoredSigning;
  auth?: StoredAuth;
  tls?: Tls;
}
