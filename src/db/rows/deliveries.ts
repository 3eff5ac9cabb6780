import type { Attempt, DeliveryAction, DeliveryStatus } from "../../model/delivery.ts";
import type { ErrorKind } from "../../policy/classification.ts";
import type { DeadReason } from "../../policy/decision.ts";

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
