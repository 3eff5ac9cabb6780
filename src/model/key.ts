import { z } from "zod";
import { anyId, duration, line, tenant, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";

export const SCOPES = ["admin", "send", "read", "metrics"] as const;
export type Scope = (typeof SCOPES)[number];

const scope = z.enum(SCOPES);

export const keyInput = z
  .strictObject({
    name: line(100).optional().describe("What the key is for."),
    scope,
    tenant: tenant.nullish().describe("The only tenant that the key may act for."),
    expiresIn: duration("1ms", "3650d").nullish().describe("It never expires when left out."),
  })
  .refine((key) => key.scope !== "metrics" || !key.tenant, {
    path: ["tenant"],
    error: "must be left out for the scope metrics, because the metrics cover every tenant",
  });

export const keyQuery = z.strictObject({ tenant: tenant.optional(), ...pageFields });

export const keySchema = z.object({
  id: anyId,
  name: z.string().nullable(),
  scope,
  tenant: tenant.nullable().describe("The only tenant that the key may act for."),
  hint: z.string().describe("The key's last characters, by which to tell keys apart."),
  createdAt: timestamp,
  expiresAt: timestamp.nullable(),
  lastUsedAt: timestamp.nullable().describe("To within a minute."),
  revokedAt: timestamp.nullable(),
});

export const createdKeySchema = keySchema.extend({
  key: z.string().describe("Shown only this once."),
});

export type KeyInput = z.input<typeof keyInput>;
export type KeyQuery = z.input<typeof keyQuery>;
export type ApiKey = z.output<typeof keySchema>;
export type CreatedKey = z.output<typeof createdKeySchema>;
