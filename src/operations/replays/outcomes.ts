import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import type { Replay } from "../../model/replay.ts";

export type Outcomes = Pick<Replay, "outcomes" | "pendingBy">;

interface Count {
  replayId: string;
  state: keyof Replay["outcomes"] | keyof Replay["pendingBy"];
  count: number;
}

/**
 * What became of the runs that replays started. A later replay of the same delivery is another run,
 * so it does not change these. One statement reads all, so that no delivery is counted twice.
 */
export async function readOutcomes(
  { db, dialect }: Transaction,
  replayIds: string[],
): Promise<(replayId: string) => Outcomes> {
  const isWanted = dialect.inList("replayId", replayIds);
  const { rows } = await sql<Count>`
    select replay_id, state, cast(sum(count) as integer) as count from (
      select replay_id, 'succeeded' as state, succeeded as count
      from replay_outcomes where ${isWanted}
      union all
      select replay_id, 'dead', dead from replay_outcomes where ${isWanted}
      union all
      select replay_id, case
        when lanes.status = 'paused' then 'paused'
        when lanes.breaker <> 'closed' then 'breaker'
        when stage = 'retry' then 'retrying'
        else 'pending' end, 1
      from delivery_queue join destination_lanes as lanes on lanes.id = delivery_queue.lane_id
      where replay_id is not null and ${isWanted} and cancelled = 0
    ) as counts
    group by replay_id, state`.execute(db);

  return (id) => toOutcomes(rows.filter(({ replayId }) => replayId === id));
}

function toOutcomes(counts: Count[]): Outcomes {
  const outcomes = { succeeded: 0, pending: 0, dead: 0 };
  const pendingBy: Replay["pendingBy"] = {};
  for (const { state, count } of counts) {
    if (state === "succeeded" || state === "dead" || state === "pending") {
      outcomes[state] += count;
    } else {
      outcomes.pending += count;
      pendingBy[state] = count;
    }
  }
  return { outcomes, pendingBy };
}
