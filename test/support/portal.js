import { clientOf } from "./client.js";

/** The API as a tenant's portal token sees it. */
export async function openPortal(gateway, tenant, expiresIn = "1d") {
  const link = await gateway.post("/v1/portal-links", { tenant, expiresIn });
  return { ...clientOf(gateway.url, link.token), link };
}

/** The API as a new key sees it. */
export async function withKey(gateway, scope, fields = {}) {
  const apiKey = await gateway.post("/v1/keys", { name: scope, scope, ...fields });
  return { ...clientOf(gateway.url, apiKey.key), apiKey };
}
