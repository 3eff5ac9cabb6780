import type { Stage } from "../../db/rows/deliveries.ts";
import type { LaneRow, LaneStatus } from "../../db/rows/destinations.ts";
import type { Transaction } from "../../db/transaction.ts";
import { expiresAt } from "../../policy/decision.ts";
import type { LoadedLane } from "../queue/lanes.ts";

// When a lane next needs a worker, and the queries that read the times this depends on.

/** Times that are absent are Infinity. */
interface LaneTimes {
  status: LaneStatus;
  hasWaiting: boolean;
  /** When the first waiting delivery is due. */
  deliveryDueAt: number;
  /** When the lane's breaker, hold, pace and limits allow a request. */
  admitsAt: number;
  leaseEndsAt: number;
  /** When a delivery expires, or the outage has lasted long enough to disable the destination. */
  givesUpAt: number;
}

/** When a lane can next send, and when it next needs a sweep. Claims and polls both ask this. */
export function nextDue(now: number, lane: LaneTimes): { sendAt: number; sweepAt: number } {
  switch (lane.status) {
    case "active":
      return {
        sendAt: Math.max(lane.deliveryDueAt, lane.admitsAt),
        sweepAt: Math.min(lane.leaseEndsAt, lane.givesUpAt),
      };
    case "paused":
      return { sendAt: Infinity, sweepAt: lane.leaseEndsAt };
    case "disabled":
    case "deleted":
      return { sendAt: Infinity, sweepAt: lane.hasWaiting ? now : lane.leaseEndsAt };
  }
}

export interface DueLane {
  laneId: number;
  /** Relative, so that the worker's clock need not match the database's. Infinity for never. */
  dueInMs: number;
}

/** What a claim tells the worker about a lane. */
export interface LaneWakeup extends DueLane {
  needsSweep: boolean;
  /** The claim left nothing waiting, except behind a request with the same ordering key. */
  isDrained: boolean;
  /** The lane could have sent more, but its tenant or the worker had no room for it. */
  starved: boolean;
  proven: boolean;
  /** False if the worker must give back any of the lane's leases that are still waiting. */
  keepsLeasesAhead: boolean;
}

/** The earliest due time in each stage of a lane's queue. Each is one index lookup. */
interface FirstDueTimes {
  firstLeaseEnd: number | null;
  firstNew: number | null;
  firstRetry: number | null;
  firstReplay: number | null;
}

export interface QueueSummary extends FirstDueTimes {
  laneId: number;
  /** The number of leases that have not expired, on all workers. */
  inFlight: number;
  /** The bulk replay that `firstReplay` belongs to. */
  replayId: string | null;
  /** The due time of the first retry that is not due yet. */
  nextRetry: number | null;
  /** The earliest `runStartedAt` among the retries. */
  oldestRetry: number | null;
}

/** The queue rows in one stage of the lane that the outer query is on. */
function rowsIn(stage: Stage): string {
  return `from delivery_queue where lane_id = destination_lanes.id and stage = '${stage}'`;
}

/** A subquery for the earliest due time in one stage. The outer query must select from lanes. */
export function firstDue(stage: Stage): string {
  return `(select due_at ${rowsIn(stage)} order by due_at limit 1)`;
}

const FIRST_DUE_TIMES = `
  ${firstDue("leased")} as first_lease_end,
  ${firstDue("new")} as first_new,
  ${firstDue("retry")} as first_retry,
  ${firstDue("replay")} as first_replay`;

const QUEUE_SUMMARIES = `
  select
    id as lane_id,
    ${FIRST_DUE_TIMES},
    (select count(*) ${rowsIn("leased")} and due_at > $2) as in_flight,
    (select replay_id ${rowsIn("replay")} order by due_at, delivery_id limit 1) as replay_id,
    (select due_at ${rowsIn("retry")} and due_at > $2 order by due_at limit 1) as next_retry,
    (select run_started_at ${rowsIn("retry")} order by run_started_at limit 1) as oldest_retry
  from destination_lanes
  where id = any($1)`;

export async function readQueueSummaries(
  { dialect, now }: Transaction,
  laneIds: number[],
): Promise<Map<number, QueueSummary>> {
  const rows = await dialect.select<QueueSummary>(QUEUE_SUMMARIES, [laneIds, now]);
  return new Map(rows.map((summary) => [summary.laneId, summary]));
}

/** The recursion skips from one lane's rows to the next lane's, so it does not scan a backlog. */
const LANES_WITH_WORK = `
  with recursive busy (id) as (
    select (select lane_id from delivery_queue order by lane_id limit 1)
    union all
    select (select lane_id from delivery_queue where lane_id > busy.id order by lane_id limit 1)
    from busy where busy.id is not null
  )
  select id, status, blocked_until, disables_at, ${FIRST_DUE_TIMES}
  from destination_lanes
  where id in (select id from busy union select id from destination_lanes where disables_at <= $1)`;

/**
 * Lists every lane that has work, so that a worker finds it without being notified. The poll reads
 * no destination's settings, so it ignores pace and expiry; the claim that follows reports those.
 */
export async function pollDueLanes({ dialect, now }: Transaction): Promise<DueLane[]> {
  type Row = Pick<LaneRow, "id" | "status" | "blockedUntil" | "disablesAt"> & FirstDueTimes;
  const rows = await dialect.select<Row>(LANES_WITH_WORK, [now]);

  return rows
    .map((row) => {
      const deliveryDueAt = firstWaitingAt(row);
      const { sendAt, sweepAt } = nextDue(now, {
        status: row.status,
        hasWaiting: deliveryDueAt < Infinity,
        deliveryDueAt,
        admitsAt: row.blockedUntil,
        leaseEndsAt: row.firstLeaseEnd ?? Infinity,
        givesUpAt: row.disablesAt ?? Infinity,
      });
      return { laneId: row.id, dueInMs: Math.max(0, Math.min(sendAt, sweepAt) - now) };
    })
    .filter(({ dueInMs }) => dueInMs < Infinity);
}

export function firstWaitingAt({ firstNew, firstRetry, firstReplay }: FirstDueTimes): number {
  return Math.min(firstNew ?? Infinity, firstRetry ?? Infinity, firstReplay ?? Infinity);
}

/** Delays the sweep a little, so that deliveries which expire one after another share a sweep. */
const EXPIRY_SLACK_MS = 100;

/** When the first of a lane's waiting deliveries has passed its `maxAge`. */
export function firstExpiry({ state, rules }: LoadedLane, summary: QueueSummary): number {
  const isClosed = state.breaker.state === "closed";
  const oldestUntried = Math.min(summary.firstNew ?? Infinity, summary.firstReplay ?? Infinity);

  const first = Math.min(
    expiresAt({ startedAt: oldestUntried, attempts: 0 }, rules.retry, isClosed),
    expiresAt({ startedAt: summary.oldestRetry ?? Infinity, attempts: 1 }, rules.retry, isClosed),
  );
  return first + EXPIRY_SLACK_MS;
}
