import { sql } from "kysely";
import { decodeLaneState } from "../../db/lane-state.ts";
import type { LaneRow } from "../../db/rows/destinations.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Destination } from "../../model/destination.ts";
import { formatTime } from "../../model/time.ts";
import { failingSince, type HealthState, OVERDUE_MS } from "../../policy/health.ts";
import { visible } from "../access/confinement.ts";
import { firstDue } from "../dispatch/next-due.ts";
import { decodeHealth } from "../queue/lane-health.ts";

// A destination's health, as SQL over its lane's row and the first rows of its queue. It is worked
// out when it is read, so it changes with time even while no worker runs. The expressions need an
// outer query that selects from `destination_lanes`.

/** A read of a destination counts its backlog up to here. `countBacklogOf` counts all of it. */
export const MAX_QUICK_BACKLOG = 10_000;

const QUEUE_ROWS = "from delivery_queue where lane_id = destination_lanes.id";

// Each subquery orders its rows as the index does. PostgreSQL would otherwise scan the queue when
// one lane has most of its rows, and do so for every other lane.
const FIRST_QUEUED = sql.raw(`(select 1 ${QUEUE_ROWS} order by stage, due_at limit 1)`);

/** When the oldest request in flight started, or null. */
const OLDEST_IN_FLIGHT = sql.raw<number | null>(
  `(select leased_at ${QUEUE_ROWS} and stage = 'leased' order by due_at limit 1)`,
);

/** Whether a request has waited `stall_ms` for its answer, and none has succeeded in that time. */
function isStalled(now: number) {
  return sql<boolean>`
    last_success_at + stall_ms <= ${now} and ${OLDEST_IN_FLIGHT} + stall_ms <= ${now}`;
}

/** A paused destination's deliveries are not due, and become so when it is resumed. */
function isOverdue(now: number) {
  const dueBy = now - OVERDUE_MS;
  return sql<boolean>`
    status = 'active' and status_since <= ${dueBy}
    and (${sql.raw(firstDue("new"))} <= ${dueBy} or ${sql.raw(firstDue("retry"))} <= ${dueBy})`;
}

/** A disabled destination is never healthy, because every event that is sent to it dies. */
export function healthState(now: number) {
  return sql<HealthState>`case
    when failing_since is not null or breaker <> 'closed' then 'failing'
    when status = 'disabled' or degraded_until > ${now} then 'degraded'
    when ${FIRST_QUEUED} is null then 'healthy'
    when ${isStalled(now)} or ${isOverdue(now)} then 'degraded'
    else 'healthy' end`;
}

export function isTroubled(now: number) {
  return sql<boolean>`(blocked_until > ${now} or ${healthState(now)} <> 'healthy')`;
}

export interface HealthRow extends Pick<LaneRow, "state" | "health"> {
  healthState: HealthState;
  backlog: number;
}

/** What to select for a `HealthRow`. */
export function healthSelection(now: number) {
  const backlog = sql.raw<number>(`(
    select count(*) from (
      select 1 ${QUEUE_ROWS} order by stage, due_at limit ${MAX_QUICK_BACKLOG}
    ) as pending)`);
  return [
    "destinationLanes.state",
    "destinationLanes.health",
    healthState(now).as("healthState"),
    backlog.as("backlog"),
  ] as const;
}

export function toHealth(row: HealthRow, now: number): Destination["health"] {
  const { breaker, heldUntil, lastSuccessAt } = decodeLaneState(row.state);
  const record = decodeHealth(row.health);
  const { lastFailure } = record;
  const since = Math.min(
    failingSince(record) ?? Infinity,
    breaker.state === "closed" ? Infinity : Math.min(breaker.since, record.streak?.since ?? now),
  );

  return {
    state: row.healthState,
    breaker: breaker.state,
    heldUntil: heldUntil > now ? formatTime(heldUntil) : null,
    failingSince: since === Infinity ? null : formatTime(since),
    lastSuccessAt: formatTime(record.lastSuccessAt ?? lastSuccessAt),
    lastFailure: lastFailure ? { ...lastFailure, at: formatTime(lastFailure.at) } : null,
    backlog: row.backlog,
  };
}

/** When the request that the receiver is hanging on started, or null if it is not hanging. */
export async function readStalledSince(tx: Transaction, laneId: number): Promise<number | null> {
  const row = await tx.db
    .selectFrom("destinationLanes")
    .select(OLDEST_IN_FLIGHT.as("since"))
    .where("id", "=", laneId)
    .where(isStalled(tx.now))
    .executeTakeFirst();
  return row?.since ?? null;
}

/** Takes time in proportion to the backlog. */
export async function countBacklogOf(tx: Transaction, destinationId: string): Promise<number> {
  const row = await tx.db
    .selectFrom("destinations")
    .select(
      sql<number>`(select count(*) from delivery_queue where lane_id = destinations.lane_id)`.as(
        "backlog",
      ),
    )
    .where("id", "=", destinationId)
    .where(visible(tx, "destinations"))
    .executeTakeFirst();
  return row?.backlog ?? 0;
}
