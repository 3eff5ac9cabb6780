import type { Session } from "../session.ts";
import type { Stage } from "../tables.ts";

/** The few numbers of a lane's queue that decide what it does next. Each is one index probe. */
export interface Front {
  laneId: number;
  /** Leases that have not run out. */
  inFlight: number;
  firstLeaseEnd: number | null;
  firstNew: number | null;
  firstRetry: number | null;
  firstReplay: number | null;
  /** The bulk replay that `firstReplay` belongs to. */
  replayId: string | null;
  /** The first retry that is not due yet. */
  nextRetry: number | null;
  /** The earliest start of a run among the retries. */
  oldestRetry: number | null;
}

/** The earliest due time in one stage of the lane that the outer query is on. */
export function firstDue(stage: Stage): string {
  return `(select due_at from queue where lane_id = lanes.id and stage = '${stage}'
    order by due_at limit 1)`;
}

const FRONTS = `
  select
    id as lane_id,
    (select count(*) from queue
      where lane_id = lanes.id and stage = 'leased' and due_at > $2) as in_flight,
    ${firstDue("leased")} as first_lease_end,
    ${firstDue("new")} as first_new,
    ${firstDue("retry")} as first_retry,
    ${firstDue("replay")} as first_replay,
    (select replay_id from queue where lane_id = lanes.id and stage = 'replay'
      order by due_at, delivery_id limit 1) as replay_id,
    (select due_at from queue where lane_id = lanes.id and stage = 'retry' and due_at > $2
      order by due_at limit 1) as next_retry,
    (select run_started_at from queue where lane_id = lanes.id and stage = 'retry'
      order by run_started_at limit 1) as oldest_retry
  from lanes
  where id = any($1)`;

export async function readFronts(session: Session, laneIds: number[]): Promise<Map<number, Front>> {
  const rows = await session.dialect.select<Front>(FRONTS, [laneIds, session.now]);
  return new Map(rows.map((front) => [front.laneId, front]));
}
