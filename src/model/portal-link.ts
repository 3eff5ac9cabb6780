import { z } from "zod";
import { anyId, duration, tenant, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";

export const portalLinkInput = z.strictObject({
  tenant: tenant.optional().describe("Required, unless the key has a tenant."),
  expiresIn: duration("1ms", "365d").default("1h"),
});

export const portalLinkQuery = z.strictObject({ tenant: tenant.optional(), ...pageFields });

export const portalLinkSchema = z.object({
  id: anyId,
  tenant,
  expiresAt: timestamp,
  createdAt: timestamp,
});

export const createdPortalLinkSchema = portalLinkSchema.extend({
  url: z.string().describe("Opens the portal. The token is in its fragment."),
  token: z.string().describe("Also a bearer key for the API. Shown only this once."),
});

export type PortalLinkInput = z.input<typeof portalLinkInput>;
export type PortalLink = z.output<typeof portalLinkSchema>;
export type CreatedPortalLink = z.output<typeof createdPortalLinkSchema>;

/** The token goes in the fragment, which browsers do not send, so it reaches no server's log. */
export function portalUrl(publicUrl: string, token: string): string {
  return `${publicUrl}/#token=${token}`;
}
