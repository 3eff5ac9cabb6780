import { useState } from "react";
import { Link, useLocation } from "wouter";
import type { DeliveryFilter } from "../../src/model/delivery.ts";
import { useFilters } from "../app/location.ts";
import { useSession } from "../app/session.ts";
import { DestinationFilter } from "../destinations/destination-filter.tsx";
import { ChoiceFilter, TextFilter, TimeFilter } from "../ui/filters.tsx";
import { REASONS } from "./status.tsx";

const EXTRA_FILTERS = ["tenant", "reason", "lastStatusCode", "since", "until"] as const;
const NAMES = ["eventId", "eventType", "destinationId", "status", ...EXTRA_FILTERS] as const;

const STATUSES = {
  "": "Any status",
  pending: "Pending",
  succeeded: "Delivered",
  dead: "Dead",
  cancelled: "Cancelled",
};

export function useDeliveryFilter(): DeliveryFilter {
  // The URL may hold any values. The server validates them, and the page shows its error.
  return useFilters(NAMES)[0] as DeliveryFilter;
}

export function DeliveryFilters({ hasStatus = true }: { hasStatus?: boolean }) {
  const { isOperator } = useSession();
  const [path] = useLocation();
  const [filters, change] = useFilters(NAMES);
  const [wantsMore, setWantsMore] = useState(false);
  const showsMore = wantsMore || EXTRA_FILTERS.some((name) => filters[name]);

  const bind = (name: (typeof NAMES)[number]) => ({
    value: filters[name],
    onChange: (value: string) => change({ [name]: value }),
  });

  return (
    <search className="filters">
      <TextFilter label="Event id" {...bind("eventId")} />
      <TextFilter label="Event type" {...bind("eventType")} />
      <DestinationFilter {...bind("destinationId")} />
      {hasStatus && <ChoiceFilter label="Status" options={STATUSES} {...bind("status")} />}
      {showsMore ? (
        <>
          {isOperator && <TextFilter label="Tenant" {...bind("tenant")} />}
          <ChoiceFilter
            label="Reason"
            options={{ "": "Any reason", ...REASONS }}
            {...bind("reason")}
          />
          <TextFilter label="Status code" {...bind("lastStatusCode")} />
          <TimeFilter label="From" {...bind("since")} />
          <TimeFilter label="To" isEnd {...bind("until")} />
        </>
      ) : (
        <button type="button" className="quiet" onClick={() => setWantsMore(true)}>
          More filters
        </button>
      )}
      {Object.keys(filters).length > 0 && <Link to={path}>Clear</Link>}
    </search>
  );
}
