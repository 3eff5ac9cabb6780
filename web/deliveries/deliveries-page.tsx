import { Link } from "wouter";
import { Page } from "../ui/page.tsx";
import { DeliveryFilters, useDeliveryFilter } from "./delivery-filters.tsx";
import { DeliveryList } from "./delivery-list.tsx";

export function DeliveriesPage() {
  const filter = useDeliveryFilter();

  return (
    <Page title="Deliveries">
      <DeliveryFilters />
      <div className="card">
        <DeliveryList filter={filter} />
      </div>
      {filter.eventId && (
        <p className="muted">
          An event that matched no destination has no delivery.{" "}
          <Link to={`/events/${encodeURIComponent(filter.eventId)}`}>Open the event itself</Link>.
        </p>
      )}
    </Page>
  );
}
