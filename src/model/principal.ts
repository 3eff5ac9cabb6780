import { z } from "zod";
import { tenant, timestamp } from "./fields.ts";
import { SCOPES } from "./key.ts";

const role = z.enum([...SCOPES, "portal"]);

/** Who is calling: an API key, a portal token, or the program that embeds the gateway. */
export interface Principal {
  role: z.output<typeof role>;
  /** The only tenant that it may read or change. Null for all tenants. */
  tenant: string | null;
}

/** The principal of an embedding program and of background work. */
export const OPERATOR: Principal = { role: "admin", tenant: null };

export function portalPrincipal(tenant: string): Principal {
  return { role: "portal", tenant };
}

/** How a delivery's history names whoever acted on it. */
export function actorOf({ role }: Principal): "operator" | "portal" {
  return role === "portal" ? "portal" : "operator";
}

/** A principal as `GET /v1/caller` shows it. */
export const callerSchema = z.object({
  scope: role,
  tenant: tenant.nullable().describe("The tenant that a portal token is confined to."),
  expiresAt: timestamp.nullable(),
});

export type Caller = z.output<typeof callerSchema>;
