import { z } from "zod";
import type { Actor } from "./audit.ts";
import { tenant, timestamp } from "./fields.ts";
import { SCOPES } from "./key.ts";

const role = z.enum([...SCOPES, "portal"]);

/** Who is calling: an API key, a portal token, or the program that embeds the gateway. */
export interface Principal {
  role: z.output<typeof role>;
  /** The only tenant that it may read or change. Null for all tenants. */
  tenant: string | null;
  /** Who the audit log names. Background work has none, and is not logged. */
  actor?: Actor;
}

/** The principal of background work. */
export const OPERATOR: Principal = { role: "admin", tenant: null };

export const EMBEDDING_PROGRAM: Principal = {
  ...OPERATOR,
  actor: { kind: "program", id: "program", name: null },
};

/** How a delivery's history names whoever acted on it. */
export function actorOf({ role }: Principal): "operator" | "portal" {
  return role === "portal" ? "portal" : "operator";
}

/** A principal as `GET /v1/caller` shows it. */
export const callerSchema = z.object({
  scope: role,
  tenant: tenant.nullable().describe("The tenant that the key or the portal token is confined to."),
  expiresAt: timestamp.nullable(),
});

export type Caller = z.output<typeof callerSchema>;
