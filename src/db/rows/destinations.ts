import type { DeliveryAction } from "../../model/delivery.ts";
import type { DestinationStatus, Transition } from "../../model/destination.ts";
import type { Breaker } from "../../policy/breaker.ts";

export type LaneStatus = DestinationStatus | "deleted";

/**
 * A lane outlives its destination, so that a delivery accepted during the deletion is still swept,
 * and a new destination under the same id starts with an empty queue. Retention deletes it later.
 * Its id is never given to another lane.
 */
export interface LaneRow extends HealthColumns {
  id: number;
  status: LaneStatus;
  statusSince: number;
  /** Stays set if the destination is disabled meanwhile. */
  pausedBy: "admin" | "portal" | null;
  /** `Lane`, as `db/lane-state.ts` encodes it. */
  state: string;
  /** This column and the next two are derived from `state`, so that queries can filter on them. */
  breaker: Breaker["state"];
  blockedUntil: number;
  disablesAt: number | null;
  /** Until this time a worker may start requests that it has leased ahead. */
  leasedAheadUntil: number;
  /** When such leases were last recalled. */
  recalledAt: number;
}

export interface HealthColumns {
  /** JSON of `HealthRecord`. The other columns are derived from it, for queries to filter on. */
  health: string | null;
  failingSince: number | null;
  degradedUntil: number;
  /** 0 for never. */
  lastSuccessAt: number;
  /** How long a request may be in flight before the receiver counts as hanging. */
  stallMs: number;
}

export interface DestinationRow {
  id: string;
  laneId: number;
  tenant: string;
  /** JSON of `DestinationConfig`. */
  config: string;
  /** `Target`, encoded by `SecretCipher`. */
  target: string;
  /** This column and the next three are derived from `config`, so that queries need not parse it. */
  alias: string | null;
  channels: string | null;
  filter: string | null;
  apiOnly: 0 | 1;
  searchText: string;
  version: number;
  createdAt: number;
  updatedAt: number;
}

export interface TransitionRow {
  id: string;
  laneId: number;
  type: Transition["type"];
  message: string;
  at: number;
}

/** Something that a caller did to a destination, which its deliveries' histories need to know. */
export interface DestinationChangeRow {
  id: string;
  destinationId: string;
  type: "edit" | "delete" | "retry";
  actor: DeliveryAction["actor"];
  /** The URL and headers until then, masked, and encoded by `SecretCipher`. Null for a retry. */
  target: string | null;
  targetHash: string | null;
  /** The row is kept for as long as the destination has a delivery with a lower id than this. */
  deliveriesBefore: string;
  at: number;
}
