import type { Generated } from "kysely";
import type { OutcomeCounts } from "../model/status.ts";
import type { AlertTrigger } from "../policy/alerts.ts";
import type { AuditRow, KeyRow, PortalLinkRow, TenantRow } from "./rows/access.ts";
import type { ErasureRow, JobRow, ReplayItemRow, ReplayRow } from "./rows/bulk-work.ts";
import type { AttemptRow, DeliveryActionRow, DeliveryRow, QueueRow } from "./rows/deliveries.ts";
import type {
  DestinationChangeRow,
  DestinationRow,
  LaneRow,
  TransitionRow,
} from "./rows/destinations.ts";
import type {
  EventRow,
  EventTypeRow,
  IdempotencyRow,
  OutboxRow,
  SourceRow,
} from "./rows/events.ts";

// Every table of the database. The larger rows are in `rows/`. Columns are snake_case in the
// database, and every time is in integer milliseconds.

/** A row of which an insert may leave out the `Names` columns. */
type WithDefaults<Row, Names extends keyof Row> = Omit<Row, Names> & {
  [Name in Names]: Generated<Row[Name]>;
};

export interface Tables {
  destinationLanes: WithDefaults<
    LaneRow,
    "id" | "degradedUntil" | "lastSuccessAt" | "stallMs" | "leasedAheadUntil" | "recalledAt"
  > & {
    /** Added to `maxAge`: the time in pauses that has not yet been taken off every retry's age. */
    extraAgeMs: Generated<number>;
  };
  destinations: DestinationRow;
  subscriptions: { topic: string; laneId: number };
  transitions: TransitionRow;
  inboundSources: WithDefaults<
    SourceRow,
    "refusalStreak" | "refusingAlertAt" | "unroutedAlertAt" | "ratePaidUntil"
  >;
  events: EventRow;
  /** A payload that is stored in parts. `eventId` is null until its event has been accepted. */
  largePayloads: { id: string; eventId: string | null; createdAt: number };
  payloadParts: { payloadId: string; position: number; bytes: Uint8Array };
  idempotencyKeys: IdempotencyRow;
  deliveries: DeliveryRow;
  attempts: AttemptRow;
  deliveryActions: DeliveryActionRow;
  destinationChanges: DestinationChangeRow;
  /** `leasedBy` is the random id of the worker that leased the row last. */
  deliveryQueue: QueueRow & { leasedBy: Generated<number> };
  orderingGroups: {
    id: string;
    lastPosition: number;
    /** 1 once a bulk replay has selected from the group. */
    hasReplays: Generated<number>;
    /** In such a group, the delivery that was last allowed to go. */
    headId: string | null;
  };
  outbox: OutboxRow;
  accessKeys: KeyRow;
  portalTokens: PortalLinkRow;
  bulkReplays: ReplayRow;
  replayItems: ReplayItemRow;
  /** How the runs that a replay started in one lane have ended. */
  replayOutcomes: {
    replayId: string;
    laneId: number;
    succeeded: number;
    dead: number;
    updatedAt: number;
  };
  bulkJobs: JobRow;
  /** Unfinished changes to all of a lane's retries. `change` is JSON of `BacklogChange`. */
  backlogUpdates: { id: Generated<number>; laneId: number; change: string };
  /** Events that may raise an alert. The table is append-only, so adding one waits for no lock. */
  alertTriggers: { id: Generated<number>; laneId: number; kind: AlertTrigger; count: number };
  /** `state` is JSON of `AlertState`. */
  alertStates: { laneId: number; state: string; dueAt: number | null };
  outcomeCounts: { subject: string; minute: number } & OutcomeCounts;
  metadata: { name: string; value: string };
  tenants: WithDefaults<
    TenantRow,
    "position" | "displayName" | "metadata" | "ratePaidUntil" | "isErasing"
  >;
  tenantErasures: ErasureRow;
  auditEntries: AuditRow;
  eventTypes: EventTypeRow;
  /** The processes that use the database. `defaults` is JSON of `ProcessDefaults`. */
  processes: {
    id: string;
    label: string;
    defaults: string;
    keyId: string | null;
    previousKeyId: string | null;
    seenAt: number;
  };
}
