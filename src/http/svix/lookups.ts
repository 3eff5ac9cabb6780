import type { AllUseCases } from "../../gateway/use-cases.ts";
import type { Destination } from "../../model/destination.ts";
import { codeOf, notFound } from "../../model/errors.ts";
import type { Event } from "../../model/event.ts";
import type { TenantProfile } from "../../model/tenant.ts";

// Finds what a path names. What is not in the path's application does not exist.

/** The name of an application's tenant. */
export async function findTenant(gateway: AllUseCases, { app }: { app: string }): Promise<string> {
  const name = await gateway.listings.findTenantName(app);
  if (name === null) throw notFound("application", app);
  return name;
}

export async function findApplication(
  gateway: AllUseCases,
  { app }: { app: string },
): Promise<TenantProfile> {
  const tenant = await gateway.listings.findTenant(app);
  if (!tenant) throw notFound("application", app);
  return tenant;
}

export async function findEndpoint(
  gateway: AllUseCases,
  path: { app: string; endpoint: string },
): Promise<Destination> {
  const tenant = await findTenant(gateway, path);
  const destination = await gateway.listings.findDestination(tenant, path.endpoint);
  if (!destination) throw notFound("endpoint", path.endpoint);
  return destination;
}

export async function findMessage(
  gateway: AllUseCases,
  path: { app: string; message: string },
): Promise<Event> {
  const tenant = await findTenant(gateway, path);
  const event = await gateway.listings.findEvent(tenant, path.message);
  if (!event) throw notFound("message", path.message);
  return event;
}

export async function findOrCreate<Found>(
  find: () => Promise<Found | null>,
  create: () => Promise<Found>,
): Promise<{ found: Found; isNew: boolean }> {
  const existing = await find();
  if (existing) return { found: existing, isNew: false };

  try {
    return { found: await create(), isNew: true };
  } catch (error) {
    // Another request may have created it meanwhile.
    const created = codeOf(error) === "wrong_state" && (await find());
    if (!created) throw error;
    return { found: created, isNew: false };
  }
}
