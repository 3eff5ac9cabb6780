import { z } from "zod";
import { jsonObject, line, readOnly, retention, tenant, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";
import { patchOf } from "./settings.ts";

const limitFields = {
  eventsPerSecond: z.int().min(1).max(1_000_000).nullable().describe("Sent through the API."),
  destinations: z.int().min(0).max(1_000_000).nullable(),
  concurrency: z.int().min(1).max(1_000_000).nullable().describe("Requests in flight, in all."),
};

const fields = {
  alias: line(200)
    .nullable()
    .describe("A second name, by which the Svix API finds it. PUT keeps it unless it is given."),
  displayName: line(200, { mayBeEmpty: true }),
  metadata: jsonObject("8KB").describe("Your own data about the tenant."),
  limits: z.strictObject(limitFields).partial().describe("Null falls back to the defaults."),
  retention: retention.nullable().describe("In place of the gateway's. Null falls back to that."),
};

const READ_ONLY_FIELDS = {
  name: readOnly,
  status: readOnly,
  usage: readOnly,
  health: readOnly,
  createdAt: readOnly,
  updatedAt: readOnly,
};

export const tenantInput = z.strictObject({ ...fields, ...READ_ONLY_FIELDS }).partial();

export const tenantPatch = patchOf({ ...fields, ...READ_ONLY_FIELDS });

export const tenantDefaultsSchema = tenantInput.pick({ limits: true, retention: true });

export const tenantQuery = z.strictObject({
  search: line(200).optional().describe("Part of its name or display name."),
  ...pageFields,
});

export const tenantSchema = z.object({
  name: tenant,
  ...fields,
  limits: z.object(limitFields),
  status: z.enum(["active", "erasing"]),
  usage: z.object({ destinations: z.int(), backlog: z.int(), deadLetters: z.int() }),
  health: z
    .object({ failing: z.int(), degraded: z.int() })
    .describe("How many of its destinations are in each `health.state`."),
  createdAt: timestamp,
  updatedAt: timestamp,
});

export const erasureSchema = tenantSchema.pick({ name: true, status: true });

export type TenantInput = z.input<typeof tenantInput>;
export type TenantPatch = z.input<typeof tenantPatch>;
export type TenantQuery = z.input<typeof tenantQuery>;
export type TenantDefaults = z.output<typeof tenantDefaultsSchema>;
export type Tenant = z.output<typeof tenantSchema>;
export type TenantLimits = Tenant["limits"];

/** What a caller can set on a tenant. */
export type TenantFields = Pick<Tenant, keyof typeof fields>;

/** A tenant without what has to be counted. */
export type TenantProfile = Omit<Tenant, "usage" | "health">;

export function withBlanks(given: z.output<typeof tenantInput>): TenantFields {
  const { alias = null, displayName = "", metadata = {}, limits = {}, retention = null } = given;
  const { eventsPerSecond = null, destinations = null, concurrency = null } = limits;
  return {
    alias,
    displayName,
    metadata,
    limits: { eventsPerSecond, destinations, concurrency },
    retention,
  };
}
