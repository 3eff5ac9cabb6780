import { LIMITED_TENANT, settingsOf } from "./destinations.js";

/** Creates the destinations of the tenant `default`, and starts sending to them. */
export function registerDefaultTenant(context) {
  return registerDestinationsOf(undefined, context);
}

export async function registerLimitedTenant(context) {
  const { name, limits } = LIMITED_TENANT;
  await context.api.requestWithRetry("PUT", `/v1/tenants/${name}`, { limits });
  await registerDestinationsOf(LIMITED_TENANT, context);
}

async function registerDestinationsOf(tenant, { api, destinations, receivers, traffic }) {
  const own = destinations.filter((destination) => destination.tenant === tenant);
  for (const destination of own) {
    const { url, secret } = receivers.get(destination.id);
    const path = `/v1/destinations/${destination.id}`;
    await api.requestWithRetry("PUT", path, { url, secret, ...settingsOf(destination) });
    if (destination.startsPaused) await api.requestWithRetry("POST", `${path}/pause`, {});
  }
  traffic.addDestinations(own);
}
