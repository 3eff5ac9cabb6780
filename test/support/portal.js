import { clientOf } from "./client.js";

/** The API as a tenant's portal token sees it. */
export async function openPortal(gateway, tenant, expiresIn = "1d") {
  const link = await gateway.post("/v1/portal-links", { tenant, expiresIn });
  return { ...clientOf(gateway.url, link.token), link };
}
