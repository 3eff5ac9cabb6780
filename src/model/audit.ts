import { z } from "zod";
import { AUDIT_ACTIONS } from "./audit-actions.ts";
import { anyId, instant, tenant, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";

const action = z.enum(AUDIT_ACTIONS);

export const actorSchema = z.object({
  kind: z
    .enum(["key", "portal", "program", "cli"])
    .describe("`program` is one that embeds the gateway, and `cli` is `reknock keys`."),
  id: z.string().describe("Of the key or the portal link. `process` for a key that is not stored."),
  name: z.string().nullable(),
});

export const auditQuery = z.strictObject({
  tenant: tenant.optional(),
  actorId: anyId.optional(),
  action: action.optional(),
  resourceId: anyId.optional(),
  since: instant.optional(),
  until: instant.optional(),
  ...pageFields,
});

export const auditEntrySchema = z.object({
  id: anyId,
  at: timestamp,
  actor: actorSchema,
  action,
  resourceId: z.string().nullable().describe("Null for an action on all that match a filter."),
  tenant: tenant.nullable(),
  changes: z
    .record(z.string(), z.object({ from: z.unknown(), to: z.unknown() }))
    .describe("By field, with secrets masked. Empty once the tenant has been erased."),
});

export type Actor = z.output<typeof actorSchema>;
export type AuditEntry = z.output<typeof auditEntrySchema>;
export type AuditQuery = z.input<typeof auditQuery>;
