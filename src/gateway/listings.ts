import type { Destination } from "../model/destination.ts";
import type { DeliveryListingFilter, Listed, Range } from "../model/listing.ts";
import type { StoredDestination } from "../operations/destinations/destinations.ts";
import type { Store } from "../operations/store.ts";
import { batchLookups } from "./batch-lookups.ts";
import { toView } from "./destinations/destination-draft.ts";
import type { Configuration } from "./options.ts";

/** Lookups by a second name, and lists that page in both directions. The caller validates. */
export function listingsOf(store: Store, { destinationDefaults }: Configuration) {
  const view = (stored: StoredDestination) => toView(stored, destinationDefaults);

  return {
    findTenantName: batchLookups(store.findTenantNames),
    findTenant: store.findTenantProfile,
    findEvent: store.findEventOfTenant,
    async findDestination(tenant: string, idOrAlias: string): Promise<Destination | null> {
      const stored = await store.findDestinationOfTenant(tenant, idOrAlias);
      return stored && view(stored);
    },

    tenants: store.rangeOfTenants,
    eventTypes: store.rangeOfEventTypes,
    events: store.rangeOfEvents,
    attempts: store.rangeOfAttempts,
    deliveriesWithEvents: store.rangeOfDeliveriesWithEvents,
    countDeliveries: store.countByProgress,
    async destinations(tenant: string, range: Range) {
      return mapItems(await store.rangeOfDestinations(tenant, range), view);
    },
    async deliveriesWithDestinations(filter: DeliveryListingFilter, range: Range) {
      const rows = await store.rangeOfDeliveriesWithDestinations(filter, range);
      return mapItems(rows, (item) => ({ ...item, destination: view(item.destination) }));
    },
  };
}

function mapItems<From, To>(rows: Listed<From>[], convert: (item: From) => To): Listed<To>[] {
  return rows.map(({ position, item }) => ({ position, item: convert(item) }));
}
