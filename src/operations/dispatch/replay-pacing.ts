import { sql } from "kysely";
import type { ReplayRow } from "../../db/rows/bulk-work.ts";
import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { QueueRange, Transaction } from "../../db/transaction.ts";
import { ANY_TIME } from "../../db/transaction.ts";
import type { Bucket } from "../../policy/token-bucket.ts";
import { available, nextTokenAt, take } from "../../policy/token-bucket.ts";

/** A lane whose queue has deliveries of a bulk replay, and how many requests it has room for. */
interface ReplayLane {
  laneId: number;
  replayId: string;
  room: number;
}

/** The rows that a lane may send now, and when the replay's pace allows more. */
type PacedRows = { rows: QueueRow[]; nextAt: number };

/** Lets a fast replay send several deliveries with each claim, rather than one. */
const MIN_CLAIM_INTERVAL_MS = 10;

/**
 * Reads, for each lane, as many rows of its bulk replay as the replay's `perSecond` allows. Rows
 * are paced when claimed, not when queued, so that a stall does not end in a burst.
 */
export async function readPacedReplayRows(
  tx: Transaction,
  lanes: ReplayLane[],
): Promise<Map<number, PacedRows>> {
  const byLane = new Map<number, PacedRows>();
  if (lanes.length === 0) return byLane;

  const replayIds = [...new Set(lanes.map(({ replayId }) => replayId))];
  const replays = new Map((await lockReplays(tx, replayIds)).map((row) => [row.id, row]));

  for (const id of replayIds) {
    const own = lanes.filter(({ replayId }) => replayId === id);
    const { rows, nextAt } = await readRowsOfReplay(tx, id, replays.get(id), own);
    for (const { laneId } of own) {
      byLane.set(laneId, { rows: rows.filter((row) => row.laneId === laneId), nextAt });
    }
  }
  return byLane;
}

/** Locks with an update that changes nothing, because SQLite has no `select … for update`. */
export function lockReplays({ db, dialect }: Transaction, ids: string[]): Promise<ReplayRow[]> {
  return db
    .updateTable("bulkReplays")
    .set({ total: sql`total` })
    .where(dialect.inList("id", ids))
    .returningAll()
    .execute();
}

/** `replay` is undefined if retention deleted it while its deliveries waited. They go unpaced. */
async function readRowsOfReplay(
  { dialect, now }: Transaction,
  id: string,
  replay: ReplayRow | undefined,
  lanes: ReplayLane[],
): Promise<PacedRows> {
  const perSecond = replay?.perSecond ?? null;
  const before: Bucket = JSON.parse(replay?.bucket ?? "{}");

  let tokens = available(before, perSecond, now);
  const ranges = lanes.flatMap(({ laneId, room }, index): QueueRange[] => {
    const limit = Math.min(room, Math.ceil(tokens / (lanes.length - index)));
    tokens -= limit;
    return limit > 0 ? [{ laneId, stage: "replay", dueBy: ANY_TIME, limit }] : [];
  });
  const rows = (await dialect.readQueueRanges(ranges)).filter((row) => row.replayId === id);

  const bucket = take(before, rows.length, perSecond, now);
  await dialect.update("bulkReplays", "id", [{ id, bucket: JSON.stringify(bucket) }]);
  const nextAt = Math.max(nextTokenAt(bucket, perSecond, now), now + MIN_CLAIM_INTERVAL_MS);
  return { rows, nextAt };
}
