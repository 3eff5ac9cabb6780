import type { QueueRow } from "../../db/rows/deliveries.ts";
import { QUEUE_COLUMNS } from "../../db/rows/deliveries.ts";
import type { QueueRange, Transaction } from "../../db/transaction.ts";
import { ANY_TIME } from "../../db/transaction.ts";
import { slotsOwedToBacklog, unreservedSlots } from "../../policy/admission.ts";
import type { Choice } from "../../policy/send-order.ts";
import {
  chooseDeliveries,
  isNewestFirst,
  LAST_RETRY_RANK,
  LIVE_MS,
  PROBE_CANDIDATES,
} from "../../policy/send-order.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import { CandidateRows, type TypedRow } from "./candidate-rows.ts";
import type { QueueSummary } from "./next-due.ts";
import { readPacedReplayRows } from "./replay-pacing.ts";

// Reads the rows that a claim may take. `policy/send-order.ts` chooses among them.

/** A request for one lane's rows. The functions of this file fill in the fields after `limit`. */
export interface DueRowsRequest {
  lane: LoadedLane;
  summary: QueueSummary;
  /** The number of the lane's leases, minus as many as may have been leased ahead. */
  usedSlots: number;
  /** The most requests that the lane can start in this claim. */
  limit: number;
  /** How many of those may be for deliveries that are not live. */
  backlogLimit: number;
  /** The rows that could be sent, in the order that they should go. */
  due: Choice<QueueRow>[];
  /** When the pace of a bulk replay allows its next delivery. */
  nextReplayAt: number;
}

/** The largest cycle whose untried rows are read before it is known how many may be sent. */
export const MAX_EARLY_ROWS = 8;

/** Reading a few rows too many costs less than a round trip. Null if the cycle is not small. */
export async function readEarlyRows(
  { dialect }: Transaction,
  laneIds: number[],
  cycleSize: number,
): Promise<QueueRow[] | null> {
  if (cycleSize > MAX_EARLY_ROWS) return null;

  return dialect.readQueueRanges(
    laneIds.map((laneId) => ({ laneId, stage: "new", dueBy: ANY_TIME, limit: MAX_EARLY_ROWS })),
  );
}

/** Each lane is read separately, so a million rows behind one open breaker slow no other lane. */
export async function readDueRows(
  tx: Transaction,
  all: DueRowsRequest[],
  early: QueueRow[] | null,
): Promise<void> {
  const requests = all.filter(({ limit }) => limit > 0);
  const rowsByLane = new Map(requests.map(({ lane }): [number, QueueRow[]] => [lane.id, []]));
  const ranges = requests.flatMap((request) => longestDueRanges(request, tx.now));
  const read = await tx.dialect.readQueueRanges(
    early ? ranges.filter(({ stage }) => stage !== "new") : ranges,
  );
  for (const row of [...(early ?? []), ...read]) rowsByLane.get(row.laneId)?.push(row);

  await Promise.all(
    requests.map(async (request) => {
      request.backlogLimit = await findBacklogLimit(tx, request);
      request.due = await choose(tx, request, rowsByLane.get(request.lane.id) ?? []);
    }),
  );
}

/** Deliveries of bulk replays get the room that live traffic leaves. */
export async function addReplayRows(tx: Transaction, all: DueRowsRequest[]): Promise<void> {
  const withRoom = all.flatMap((request) => {
    const { lane, summary, backlogLimit, due } = request;
    const room = backlogLimit - due.length;
    return summary.replayId && room > 0
      ? [{ laneId: lane.id, replayId: summary.replayId, room }]
      : [];
  });

  const paced = await readPacedReplayRows(tx, withRoom);
  for (const request of all) {
    const { rows = [], nextAt = Infinity } = paced.get(request.lane.id) ?? {};
    request.due.push(...rows.map((delivery) => ({ delivery, isOldest: false })));
    request.nextReplayAt = nextAt;
  }
}

function longestDueRanges({ lane, summary, limit }: DueRowsRequest, now: number): QueueRange[] {
  const ranges: QueueRange[] = [];
  if (summary.firstNew !== null) {
    ranges.push({ laneId: lane.id, stage: "new", dueBy: ANY_TIME, limit });
  }
  if (summary.firstRetry !== null && summary.firstRetry <= now) {
    ranges.push({ laneId: lane.id, stage: "retry", dueBy: now, limit });
  }
  return ranges;
}

/** A healthy lane needs only the rows that have been due longest. The others read more. */
async function choose(
  tx: Transaction,
  request: DueRowsRequest,
  longestDue: QueueRow[],
): Promise<Choice<QueueRow>[]> {
  const { lane, limit, backlogLimit: unreserved } = request;
  const untried = longestDue.filter((row) => row.stage === "new").slice(0, limit);
  const retries = longestDue.filter((row) => row.stage === "retry");

  const isProbing = lane.state.breaker.state !== "closed";
  const prefersNewest = isNewestFirst(lane.state.order) || unreserved < limit;
  const needsNewest = isProbing ? untried.length > 0 : prefersNewest && untried.length === limit;
  const newestLimit = isProbing ? Math.max(limit, PROBE_CANDIDATES) : limit;

  const [newest, bestRetries] = await Promise.all([
    needsNewest ? readNewestUntried(tx, lane.id, newestLimit) : [],
    retries.length === limit ? readBestRetries(tx, lane.id, limit) : [],
  ]);
  const candidates = new CandidateRows(untried, newest, [...retries, ...bestRetries]);
  return chooseDeliveries(lane.state, candidates, { limit, unreserved, now: tx.now });
}

const BACKLOG_IN_FLIGHT = `
  select count(*) as count from delivery_queue
  where lane_id = $1 and stage = 'leased' and due_at > $2
    and (attempts > attempts_before_run + 1 or leased_at >= run_started_at + ${LIVE_MS})`;

/** Only a lane that is down to its reserve needs a query for this. */
async function findBacklogLimit(
  { dialect, now }: Transaction,
  { lane, usedSlots, limit }: DueRowsRequest,
): Promise<number> {
  const unreserved = unreservedSlots(lane.state, lane.rules, usedSlots, now);
  if (unreserved >= limit) return limit;

  const [row] = await dialect.select<{ count: number }>(BACKLOG_IN_FLIGHT, [lane.id, now]);
  const owed = slotsOwedToBacklog(lane.state, lane.rules, row?.count ?? 0, now);
  return Math.min(limit, Math.max(unreserved, owed));
}

const NEWEST_UNTRIED = `
  select ${QUEUE_COLUMNS}, (select type from events where id = event_id) as event_type
  from delivery_queue where lane_id = $1 and stage = 'new'
  order by due_at desc, delivery_id desc limit $2`;

function readNewestUntried(tx: Transaction, laneId: number, limit: number): Promise<TypedRow[]> {
  return tx.dialect.select(NEWEST_UNTRIED, [laneId, limit]);
}

/** One index lookup for each rank, so that no retry is read which is not due yet. */
const BEST_RETRIES = Array.from(
  { length: LAST_RETRY_RANK },
  (_, index) => `
    select ${QUEUE_COLUMNS} from (
      select ${QUEUE_COLUMNS} from delivery_queue
      where lane_id = $1 and stage = 'retry' and retry_rank = ${index + 1} and due_at <= $2
      order by due_at limit $3
    ) as rank_${index + 1}`,
).join(" union all ");

/** The `limit` retries of each rank that have been due longest. */
export function readBestRetries(
  tx: Transaction,
  laneId: number,
  limit: number,
): Promise<QueueRow[]> {
  return tx.dialect.select(BEST_RETRIES, [laneId, tx.now, limit]);
}
