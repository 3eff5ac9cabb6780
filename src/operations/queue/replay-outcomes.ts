import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import type { Ending } from "./end-deliveries.ts";

const ADD_OUTCOMES = `
  insert into replay_outcomes (replay_id, lane_id, succeeded, dead, updated_at)
  values ($1, $2, $3, $4, $5)
  on conflict (replay_id, lane_id) do update set
    succeeded = replay_outcomes.succeeded + excluded.succeeded,
    dead = replay_outcomes.dead + excluded.dead,
    updated_at = excluded.updated_at`;

/**
 * Counts the endings of runs that a bulk replay started. Each lane has its own counts, which its
 * lock covers, so that workers never wait for one shared row.
 */
export async function countReplayOutcomes({ dialect, now }: Transaction, endings: Ending[]) {
  const groups = new Map<string, { row: QueueRow; succeeded: number; dead: number }>();
  for (const { row, outcome } of endings) {
    if (!row?.replayId || outcome.kind === "cancelled") continue;

    const key = `${row.replayId} ${row.laneId}`;
    const group = groups.get(key) ?? { row, succeeded: 0, dead: 0 };
    group[outcome.kind] += 1;
    groups.set(key, group);
  }
  for (const { row, succeeded, dead } of groups.values()) {
    await dialect.change(ADD_OUTCOMES, [row.replayId, row.laneId, succeeded, dead, now]);
  }
}

/** Counts a backfill's deliveries that were dead letters from the start, and so never queued. */
export async function countDeadAtOnce(
  { dialect, now }: Transaction,
  replayId: string,
  laneId: number,
  count: number,
): Promise<void> {
  if (count > 0) await dialect.change(ADD_OUTCOMES, [replayId, laneId, 0, count, now]);
}
