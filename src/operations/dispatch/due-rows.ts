import type { QueueRow } from "../../db/tables.ts";
import type { QueueRange, Transaction } from "../../db/transaction.ts";
import { ANY_TIME } from "../../db/transaction.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import type { QueueSummary } from "./next-due.ts";
import { readPacedReplayRows } from "./replay-pacing.ts";

// Which of a lane's waiting deliveries a claim may take, and in what order.

/** A request for one lane's rows. The functions of this file fill in `due` and `nextReplayAt`. */
export interface DueRowsRequest {
  lane: LoadedLane;
  summary: QueueSummary;
  /** The most requests that the lane can start in this claim. */
  limit: number;
  /** The rows that could be sent, in the order that they should go. */
  due: QueueRow[];
  /** When the pace of a bulk replay allows its next delivery. */
  nextReplayAt: number;
}

/** Each lane is read separately, so a million rows behind one open breaker slow no other lane. */
export async function readDueRows(tx: Transaction, all: DueRowsRequest[]): Promise<void> {
  const requests = all.filter(({ limit }) => limit > 0);
  const byLane = new Map(requests.map((request) => [request.lane.id, request]));
  const ranges = requests.flatMap((request) => dueRanges(request, tx.now));
  for (const row of await tx.dialect.readQueueRanges(ranges)) byLane.get(row.laneId)?.due.push(row);

  for (const request of requests) {
    const { id, state } = request.lane;
    const probes = state.breaker.state === "closed" ? [] : await readProbes(tx, id, request.limit);
    request.due = [...probes, ...request.due.sort((a, b) => a.dueAt - b.dueAt)];
  }
}

function dueRanges({ lane, summary, limit }: DueRowsRequest, now: number): QueueRange[] {
  const ranges: QueueRange[] = [];
  if (summary.firstNew !== null && lane.state.breaker.state === "closed") {
    ranges.push({ laneId: lane.id, stage: "new", dueBy: ANY_TIME, limit });
  }
  if (summary.firstRetry !== null && summary.firstRetry <= now) {
    ranges.push({ laneId: lane.id, stage: "retry", dueBy: now, limit });
  }
  return ranges;
}

/** Probes are the newest untried deliveries. One that failed before may have a bad payload. */
function readProbes({ db }: Transaction, laneId: number, limit: number): Promise<QueueRow[]> {
  return db
    .selectFrom("deliveryQueue")
    .selectAll()
    .where("laneId", "=", laneId)
    .where("stage", "=", "new")
    .orderBy("dueAt", "desc")
    .orderBy("deliveryId", "desc")
    .limit(limit)
    .execute();
}

/** Deliveries of bulk replays get the room that live traffic leaves. */
export async function addReplayRows(tx: Transaction, all: DueRowsRequest[]): Promise<void> {
  const withRoom = all.flatMap((request) => {
    const { lane, summary, limit, due } = request;
    const room = limit - due.length;
    return summary.replayId && room > 0
      ? [{ laneId: lane.id, replayId: summary.replayId, room }]
      : [];
  });

  const paced = await readPacedReplayRows(tx, withRoom);
  for (const request of all) {
    const { rows = [], nextAt = Infinity } = paced.get(request.lane.id) ?? {};
    request.due.push(...rows);
    request.nextReplayAt = nextAt;
  }
}
