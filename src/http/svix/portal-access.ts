import { z } from "zod";
import type { Api } from "../api.ts";
import { signedInLink } from "../dashboard.ts";
import { findOrCreateTenant } from "./application-creation.ts";
import { applicationIn } from "./shapes/application.ts";
import { appParams as params } from "./shapes/fields.ts";

const DAY_SECONDS = 24 * 60 * 60;

const FULL_ACCESS = "A portal link can change all of its tenant's endpoints";

/** A request for less than full access is refused, because the link would allow more than it asks. */
const accessIn = z.object({
  application: applicationIn.nullish(),
  expiry: z
    .int()
    .min(1)
    .max(365 * DAY_SECONDS)
    .nullish(),
  readOnly: z.literal(false, { error: `is not offered by Reknock. ${FULL_ACCESS}` }).nullish(),
  capabilities: z
    .array(z.string())
    .refine(
      (names) => ["ManageEndpoint", "CreateAttempts"].every((name) => names.includes(name)),
      `must include ManageEndpoint and CreateAttempts. ${FULL_ACCESS}`,
    )
    .nullish(),
});

export function portalAccessRoutes(api: Api, publicUrl: () => string): void {
  // The second is what older SDKs call.
  for (const path of ["/auth/app-portal-access/:app", "/auth/dashboard-access/:app"]) {
    api.post(path, { schema: { params, body: accessIn.nullish() } }, async (request) => {
      const { gateway, params, body } = request;
      const { token } = await gateway.portalLinks.create({
        tenant: await findOrCreateTenant(gateway, params.app, body?.application),
        expiresIn: `${body?.expiry ?? 7 * DAY_SECONDS}s`,
      });
      return { token, url: signedInLink(publicUrl(), token) };
    });
  }

  api.post("/auth/logout", { config: { portal: true } }, async ({ gateway }, reply) => {
    await gateway.portalLinks.revokeOwn();
    return reply.status(204).send();
  });
}
