import type { DestinationInput } from "../../model/destination.ts";
import { down, flaky, healthy, rateLimited, rejecting } from "./behaviours.ts";
import type { DemoClock } from "./clock.ts";
import type { Behaviour } from "./receiver.ts";

/** One of the demo's destinations, with the behaviour of its receiver and its traffic. */
export interface DemoDestination {
  id: string;
  summary: string;
  destination: Omit<DestinationInput, "url"> & { tenant: string; eventTypes: string[] };
  behaviour: (clock: DemoClock) => Behaviour;
  /** The average rate of events sent to this destination. */
  eventsPerSecond: number;
}

export const PORTAL_TENANT = "shop";
export const HEALTHY_ID = "orders";

export const DEMO_DESTINATIONS: DemoDestination[] = [
  {
    id: HEALTHY_ID,
    summary: "healthy",
    destination: {
      tenant: PORTAL_TENANT,
      description: "Order fulfilment",
      eventTypes: ["order.created", "order.shipped"],
    },
    behaviour: healthy,
    eventsPerSecond: 0.6,
  },
  {
    id: "crm",
    summary: "flaky: one request in four gets a 500",
    destination: {
      tenant: "agency",
      description: "CRM sync",
      eventTypes: ["customer.created", "customer.updated"],
      retry: { preset: "fast" },
    },
    behaviour: flaky,
    eventsPerSecond: 0.3,
  },
  {
    id: "analytics",
    summary: "rate-limited: answers bursts with 429 and Retry-After",
    destination: {
      tenant: "agency",
      description: "Analytics ingest",
      eventTypes: ["checkout.completed"],
    },
    behaviour: rateLimited,
    eventsPerSecond: 0.3,
  },
  {
    id: "ledger",
    summary:
      "rejecting: refuses a third with 422, which become dead letters; a replay gets through",
    destination: {
      tenant: PORTAL_TENANT,
      description: "Accounting ledger",
      eventTypes: ["invoice.paid", "invoice.refunded"],
    },
    behaviour: rejecting,
    eventsPerSecond: 0.15,
  },
  {
    id: "warehouse",
    summary: "down: recovers in a minute, and fails again every five",
    destination: {
      tenant: PORTAL_TENANT,
      description: "Warehouse stock",
      eventTypes: ["stock.changed"],
      retry: { maxAge: "5m" },
      breaker: { failures: 5, maxCooldown: "15s" },
    },
    behaviour: down,
    eventsPerSecond: 0.3,
  },
];
