import type { Session } from "../session.ts";
import type { LaneRow } from "../tables.ts";
import { type Front, firstDue } from "./fronts.ts";

export interface Sighting {
  laneId: number;
  dueInMs: number;
}

type Row = Omit<LaneRow, "state" | "statusSince" | "pausedBy" | "breaker"> &
  Pick<Front, "firstLeaseEnd" | "firstNew" | "firstRetry" | "firstReplay">;

/** The recursion hops from lane to lane, so a backlog costs nothing. */
const SURVEY = `
  with recursive busy (id) as (
    select (select lane_id from queue order by lane_id limit 1)
    union all
    select (select lane_id from queue where lane_id > busy.id order by lane_id limit 1)
    from busy where busy.id is not null
  )
  select id, status, blocked_until, disables_at,
    ${firstDue("leased")} as first_lease_end,
    ${firstDue("new")} as first_new,
    ${firstDue("retry")} as first_retry,
    ${firstDue("replay")} as first_replay
  from lanes
  where id in (select id from busy union select id from lanes where disables_at <= $1)`;

/**
 * Every lane with something ahead of it, and when. This is how a worker learns of work that no
 * wake-up told it about.
 */
export async function surveyLanes({ dialect, now }: Session): Promise<Sighting[]> {
  const rows = await dialect.select<Row>(SURVEY, [now]);
  return rows
    .map((row) => ({ laneId: row.id, dueInMs: Math.max(0, dueAt(row, now) - now) }))
    .filter(({ dueInMs }) => dueInMs < Infinity);
}

function dueAt(row: Row, now: number): number {
  const leaseEnd = row.firstLeaseEnd ?? Infinity;
  const waiting = Math.min(
    row.firstNew ?? Infinity,
    row.firstRetry ?? Infinity,
    row.firstReplay ?? Infinity,
  );

  switch (row.status) {
    case "paused":
      return leaseEnd;
    case "disabled":
    case "deleted":
      return waiting === Infinity ? leaseEnd : now;
    case "active":
      return Math.min(leaseEnd, row.disablesAt ?? Infinity, Math.max(waiting, row.blockedUntil));
  }
}
