import type { DeliveryStatus } from "./delivery.ts";

// A listing is a list that can be read in either direction, starting from any of its items.

export interface Range {
  limit: number;
  /** The position of the item to start behind. That item need not exist any more. */
  after: string | undefined;
  isAscending: boolean;
}

export interface Listed<Item> {
  position: string;
  item: Item;
}

export interface TenantFilter {
  hasDestinations: boolean;
  /** Leaves out a tenant that has destinations, all of them disabled. */
  isNotAllDisabled: boolean;
}

/** A delivery's status, with pending ones told apart by whether they have had an attempt. */
export type Progress = Exclude<DeliveryStatus, "pending"> | "untried" | "retrying";

/** For events and their deliveries, the times are those in the events' ids. */
export interface HistoryFilter {
  tenant: string;
  eventTypes?: string[];
  channel?: string;
  /** Inclusive. */
  since?: string;
  /** Exclusive. */
  until?: string;
}

export interface DeliveryListingFilter extends HistoryFilter {
  eventId?: string;
  destinationId?: string;
  progress?: Progress;
}

/** The times are those at which the attempts started. */
export interface AttemptListingFilter extends Omit<DeliveryListingFilter, "progress"> {
  /** An attempt has `succeeded`, or else counts as `dead`. No other value matches. */
  outcome?: Progress;
  /** 200 for any 2xx, and so on. 0 for no answer. */
  statusClass?: number;
}
