import type { Generated } from "kysely";
import type { Attempt, DeliveryAction, DeliveryStatus } from "../model/delivery.ts";
import type { DestinationStatus, Transition } from "../model/destination.ts";
import type { Replay } from "../model/replay.ts";
import type { OutcomeCounts } from "../model/status.ts";
import type { AlertTrigger } from "../policy/alerts.ts";
import type { Breaker } from "../policy/breaker.ts";
import type { ErrorKind } from "../policy/classification.ts";
import type { DeadReason } from "../policy/decision.ts";
import type { AuditRow, KeyRow, PortalLinkRow, TenantRow } from "./access-tables.ts";

// Columns are snake_case in the database. Every time is in integer milliseconds.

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
  /** `Lane`, as `lane-state.ts` encodes it. */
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

export interface SourceRow {
  id: string;
  /**
   * A generated id that sorts by creation time. `id` may be chosen by the caller, and so may not.
   */
  position: string;
  tenant: string;
  /** JSON of `SourceConfig`. */
  config: string;
  /** `Keyring`, encoded by `SecretCipher`. */
  keyring: string | null;
  version: number;
  refusals: number;
  lastRefusal: string | null;
  lastRefusalAt: number | null;
  /** The refusals since the last accepted request, and when the first of them came. */
  refusalStreak: number;
  refusingSince: number | null;
  /** When each of the two alerts was last raised, or 0. */
  refusingAlertAt: number;
  unroutedAlertAt: number;
  /** The state of `limits.perSecond`. See `policy/event-rate.ts`. */
  ratePaidUntil: number;
  createdAt: number;
  updatedAt: number;
}

export interface EventRow {
  id: string;
  tenant: string;
  source: string;
  type: string;
  contentType: string | null;
  contentEncoding: string | null;
  orderingKey: string | null;
  idempotencyKey: string | null;
  /** See `channels.ts`. */
  channels: string | null;
  /** See `model/trace-context.ts`. */
  trace: string | null;
  size: number;
  deliveries: number;
  createdAt: number;
  /** 1 if the sender named its one destination. A backfill sends it to no other. */
  isDirect: 0 | 1;
  query: string | null;
  /** The provider's headers, encoded by `SecretCipher`. */
  headers: string | null;
  /** When the payload is to be erased, if before its event. `PAYLOAD_ERASED` once it has been. */
  payloadExpiresAt: number | null;
  /** Deflated, or empty if it is stored in `payloadParts`. Read it with `stored-payload.ts`. */
  payload: Uint8Array;
}

export interface IdempotencyRow {
  /** The source, the tenant and the idempotency key, joined. */
  id: string;
  fingerprint: string;
  eventId: string;
  deliveries: number;
  expiresAt: number;
}

export interface DeliveryRow {
  id: string;
  eventId: string;
  eventType: string;
  destinationId: string;
  tenant: string;
  /** 1 if the portal showed both the event's source and the destination when it was made. */
  apiOnly: 0 | 1;
  status: DeliveryStatus;
  reason: DeadReason | null;
  attemptCount: number;
  lastStatusCode: number | null;
  createdAt: number;
  finishedAt: number | null;
}

export interface AttemptRow {
  deliveryId: string;
  number: number;
  startedAt: number;
  durationMs: number;
  statusCode: number | null;
  errorKind: ErrorKind | null;
  errorMessage: string | null;
  /** JSON. */
  responseHeaders: string | null;
  responseBody: string | null;
  responseTruncated: Attempt["responseTruncated"];
  /** Empty for a plain success, whose sentence follows from `statusCode`. */
  decision: string;
  /**
   * `RequestRecord`, as `model/request-record.ts` encodes it. Null in rows of format 1, and where an
   * expression failed.
   */
  request: string | null;
}

/** Something that a caller did to one delivery. `number` counts the delivery's actions from 1. */
export interface DeliveryActionRow extends Omit<DeliveryAction, "at"> {
  deliveryId: string;
  number: number;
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

/**
 * - `blocked`: behind another delivery with the same ordering key.
 * - `new`: not yet tried in this run, and due since `dueAt`, the start of the run.
 * - `replay`: the same for a bulk replay's, which goes behind all others and at the replay's pace.
 * - `retry`: due at `dueAt`.
 * - `leased`: a worker may be sending it until `dueAt`.
 */
export type Stage = "blocked" | "new" | "replay" | "retry" | "leased";

/** An unfinished delivery. Once inserted, it changes only under its lane's lock. */
export interface QueueRow {
  deliveryId: string;
  laneId: number;
  eventId: string;
  size: number;
  stage: Stage;
  dueAt: number;
  runStartedAt: number;
  /** Attempts in all runs. Counted at the lease, so that an interrupted attempt counts too. */
  attempts: number;
  attemptsBeforeRun: number;
  lastWaitMs: number | null;
  /** The end of its `Retry-After`, or 0. */
  notBefore: number;
  firstFailedAt: number | null;
  /** Among a lane's due retries, the lowest rank goes first. See `policy/send-order.ts`. */
  retryRank: number;
  leasedAt: number | null;
  leaseToken: number | null;
  /** 1 if cancelled while leased. The row then stays until its request has been recorded. */
  cancelled: 0 | 1;
  replayId: string | null;
  /** The lane's id and the event's ordering key, if it has one. */
  orderingGroup: string | null;
  position: number | null;
}

/** Every column of `QueueRow`, for prepared statements. */
export const QUEUE_COLUMNS = `
  delivery_id, lane_id, event_id, size, stage, due_at, run_started_at, attempts,
  attempts_before_run, last_wait_ms, not_before, first_failed_at, leased_at, lease_token,
  cancelled, replay_id, ordering_group, position, retry_rank`;

/** Applications insert these themselves, so the table's name and columns are public. */
export interface OutboxRow {
  id: number;
  type: string;
  payload: string;
  tenant: string | null;
  contentType: string | null;
  orderingKey: string | null;
  idempotencyKey: string | null;
  /** Why the row could not become an event. An application clears this to have it tried again. */
  problem: string | null;
}

/** The columns of work that any process may advance, one step at a time. */
export interface SteppedRow {
  nextStepAt: number;
  /** How many steps in a row have failed. */
  failures: number;
  /** Why the last step failed. Null once a step succeeds. */
  error: string | null;
}

export interface ReplayRow extends SteppedRow {
  id: string;
  kind: Replay["kind"];
  status: Replay["status"];
  /** It lists its matches as items, and then sends them. If cancelled, it releases the rest. */
  phase: "selecting" | "sending" | "releasing" | "ended";
  /** Set if a portal token or a tenant's key started it. */
  tenant: string | null;
  /** 1 if a tenant's key did. */
  isByKey: 0 | 1;
  /** JSON of `ReplayFilter` or `BackfillFilter`. */
  filter: string;
  perSecond: number;
  total: number;
  replayed: number;
  skipped: number;
  /** JSON. */
  skippedBy: string;
  /** While selecting, the last delivery or event that was read. Then the last item's event. */
  cursor: string;
  /** JSON of the `Bucket` that paces its first attempts. */
  bucket: string;
  createdAt: number;
  finishedAt: number | null;
}

/** A match that a replay has selected, and has not yet queued or skipped. */
export interface ReplayItemRow {
  replayId: string;
  eventId: string;
  destinationId: string;
  /** Null in a backfill, which creates the delivery. */
  deliveryId: string | null;
  /** Null if the destination had been deleted. */
  laneId: number | null;
  orderingGroup: string | null;
}

/** A purge or a bulk cancel that runs in the background. */
export interface JobRow extends SteppedRow {
  id: string;
  status: "running" | "done" | "cancelled";
  /** Set if a tenant's key started it. */
  tenant: string | null;
  /** JSON of `JobRequest`. */
  input: string;
  /** JSON of `JobResult`: the counts so far. */
  result: string;
  /** The id of the last event or delivery that the job has handled. */
  cursor: string;
  createdAt: number;
  finishedAt: number | null;
}

/** The progress of erasing the tenant whose name is `id`. */
export interface ErasureRow extends SteppedRow {
  id: string;
  stage: string;
  cursor: string;
  createdAt: number;
}

export interface EventTypeRow {
  name: string;
  description: string;
  jsonSchema: string | null;
  example: string | null;
  archived: 0 | 1;
  /** JSON. */
  metadata: string;
  createdAt: number;
  updatedAt: number;
}
