import { z } from "zod";
import { parseRetention } from "../model/duration.ts";
import { assertCoherent, effectiveSettings } from "../model/effective-settings.ts";
import { retention as retentionText, size } from "../model/fields.ts";
import { type Logger, neverThrowing } from "../model/logger.ts";
import { type Settings, settingsSchema } from "../model/settings.ts";
import { parseSize } from "../model/size.ts";
import { url } from "../model/target-fields.ts";
import { type TenantDefaults, tenantDefaultsSchema } from "../model/tenant.ts";
import { parse, type Wording } from "../model/validation.ts";
import { parseNetwork } from "../outbound/address-guard.ts";

export interface GatewayOptions {
  /** A file path, or a `postgres://` URL. Default: `reknock.db`. */
  database?: string;
  /** Private CIDRs that destinations may reach. Default: none. */
  allowNetwork?: string[];
  /** `http://[user:password@]host:port` of a proxy for every outgoing request. Default: none. */
  egressProxy?: string;
  /** CIDRs that are reached without the proxy. Default: none. */
  egressProxyBypass?: string[];
  /** Gives host names to the proxy, which must then refuse private addresses. Default: false. */
  egressProxyResolves?: boolean;
  /** What a destination gets for the settings that it leaves out. */
  destinationDefaults?: Settings;
  /** What a tenant gets for the limits and the retention that it leaves out. */
  tenantDefaults?: TenantDefaults;
  /** With `api`, events are stored for another process to send. Default: `all`. */
  role?: "all" | "api" | "worker";
  /** Where a `reknock serve` on the same database shows the portal. Only portal links need it. */
  publicUrl?: string;
  /** Default: `25MB`. */
  maxPayload?: string;
  /** SQLite refuses new events below this. Default: `500MB`. */
  minFreeDisk?: string;
  /** How long to keep succeeded and cancelled deliveries, or `forever`. Default: `30d`. */
  retention?: string;
  /** How long to keep dead letters. Default: `forever`. */
  deadRetention?: string;
  /** How long to keep the audit log. Default: `365d`. */
  auditRetention?: string;
  /** Encrypts secrets and header values in the database. Default: they are stored in plain. */
  encryptionKey?: string;
  /** The key before `encryptionKey`. Stored secrets move from this one to that one. */
  previousEncryptionKey?: string;
  /** Default: nothing is logged. */
  logger?: Logger;
}

export const DEFAULT_DATABASE = "reknock.db";

const network = z.string().transform((text, context) => {
  const parsed = parseNetwork(text.trim());
  if (parsed) return parsed;
  context.addIssue("must be an address or a CIDR, such as 10.0.0.0/8");
  return z.NEVER;
});

const proxyUrl = z
  .string()
  .trim()
  .transform((text) => (text.includes("://") ? text : `http://${text}`))
  .refine(
    (text) => /^http:\/\/[^/?#]+\/?$/i.test(text) && URL.canParse(text),
    "must be http://[user:password@]host:port, with any / ? # in the password percent-encoded",
  )
  .transform((text) => new URL(text));

export const publicUrl = url.transform((text) => text.replace(/\/+$/, ""));

const retention = retentionText.transform(parseRetention);

const encryptionKey = z
  .string()
  .trim()
  .min(16, "must be at least 16 characters; `openssl rand -hex 32` makes a good one")
  .optional();

const optionsSchema = z
  .strictObject({
    database: z.string().trim().min(1).default(DEFAULT_DATABASE),
    allowNetwork: z.array(network).default([]),
    egressProxy: proxyUrl.optional(),
    egressProxyBypass: z.array(network).default([]),
    egressProxyResolves: z.boolean().default(false),
    destinationDefaults: settingsSchema
      .default({})
      // Drops fields that are `undefined`, which would otherwise hide the built-in values.
      .transform((settings): Settings => JSON.parse(JSON.stringify(settings))),
    tenantDefaults: tenantDefaultsSchema.default({}),
    role: z.enum(["all", "api", "worker"]).default("all"),
    publicUrl: publicUrl.optional(),
    maxPayload: size("1B", "200MB").default("25MB").transform(parseSize),
    minFreeDisk: size("0B", "1000TB").default("500MB").transform(parseSize),
    retention: retention.prefault("30d"),
    deadRetention: retention.prefault("forever"),
    auditRetention: retention.prefault("365d"),
    encryptionKey,
    previousEncryptionKey: encryptionKey,
    logger: z.custom<Logger>().transform(neverThrowing).optional(),
  })
  .superRefine(({ egressProxy, egressProxyBypass, egressProxyResolves }, context) => {
    if (egressProxy || (egressProxyBypass.length === 0 && !egressProxyResolves)) return;
    const message = "is required by the other settings of the proxy";
    context.addIssue({ code: "custom", path: ["egressProxy"], message });
  })
  .refine(({ encryptionKey, previousEncryptionKey }) => encryptionKey || !previousEncryptionKey, {
    path: ["encryptionKey"],
    message: "must be set to the new key when a previous key is given",
  })
  .refine((keys) => !keys.encryptionKey || keys.encryptionKey !== keys.previousEncryptionKey, {
    path: ["previousEncryptionKey"],
    message: "is the same as the new key; give the key that it replaces, or leave this out",
  });

export type Configuration = z.output<typeof optionsSchema>;

export function configure(options: unknown, wording: Wording = {}): Configuration {
  const configuration = parse(optionsSchema, options, {
    subject: "The options",
    noun: "option",
    code: "invalid_configuration",
    ...wording,
  });
  assertCoherent(effectiveSettings(configuration.destinationDefaults));

  const { retention: ofTenants } = configuration.tenantDefaults;
  return ofTenants ? { ...configuration, retention: parseRetention(ofTenants) } : configuration;
}
