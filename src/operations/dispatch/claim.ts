import type { QueueRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { admits, nextAdmissionAt, start } from "../../policy/admission.ts";
import { disablesAt } from "../../policy/breaker.ts";
import { reasonToGiveUp } from "../../policy/decision.ts";
import type { Load, WorkerLoad } from "../../policy/fairness.ts";
import { fits, loadOf, NO_LOAD, occupy, plus, roomFor } from "../../policy/fairness.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import { setLaneState } from "../queue/lanes.ts";
import { runOf } from "../queue/queue.ts";
import type { DueRowsRequest } from "./due-rows.ts";
import { addReplayRows, readDueRows } from "./due-rows.ts";
import type { ClaimedDelivery } from "./leases.ts";
import { grantLeases, leaseEnd } from "./leases.ts";
import type { LaneWakeup, QueueSummary } from "./next-due.ts";
import { firstExpiry, firstWaitingAt, nextDue, readQueueSummaries } from "./next-due.ts";

/** What a worker has in flight: in total, and for each lane that it claims from. */
export interface InFlightLoad {
  worker: WorkerLoad;
  lanes: Map<number, Load>;
}

/** One lane's share of a claim, filled in step by step. */
interface ClaimRequest extends DueRowsRequest {
  /** What this worker has in flight for the lane, including `taken`. */
  load: Load;
  /** How many requests the lane's breaker, pace and limits allow now. */
  admitted: number;
  /** The start of `due` that gets leased. */
  taken: QueueRow[];
  /** Whether a due row was too old or out of attempts, so that a sweep must end it. */
  foundExpired: boolean;
}

/** Leases as many due deliveries as each lane admits and the worker has room for. */
export async function claim(
  tx: Transaction,
  lanes: LoadedLane[],
  inFlight: InFlightLoad,
): Promise<{ claimed: ClaimedDelivery[]; wakeups: LaneWakeup[] }> {
  const { now } = tx;
  const summaries = await readQueueSummaries(
    tx,
    lanes.map((lane) => lane.id),
  );
  const requests = lanes.flatMap((lane) => {
    const summary = summaries.get(lane.id);
    return summary ? [toClaimRequest(lane, summary, inFlight, now)] : [];
  });

  await readDueRows(tx, requests);
  if (requests.some(({ summary }) => summary.replayId)) await addReplayRows(tx, requests);
  for (const request of requests) dropExpiredRows(request, now);
  takeRoundRobin(requests, inFlight.worker);

  for (const { lane, taken } of requests) {
    if (taken.length > 0) setLaneState(lane, start(lane.state, taken.length, lane.rules, now), now);
  }
  const claimed = await grantLeases(
    tx,
    requests.flatMap(({ lane, taken }) => taken.map((row) => ({ lane, row }))),
  );
  return { claimed, wakeups: requests.map((request) => toWakeup(request, now)) };
}

function toClaimRequest(
  lane: LoadedLane,
  summary: QueueSummary,
  inFlight: InFlightLoad,
  now: number,
): ClaimRequest {
  const load = inFlight.lanes.get(lane.id) ?? NO_LOAD;
  const admitted =
    lane.status === "active" ? admits(lane.state, lane.rules, summary.inFlight, now) : 0;
  const room = roomFor(inFlight.worker, load, lane.state.proven);
  const limit = Math.max(0, Math.min(admitted, room.sockets));

  const empty = { due: [], taken: [], foundExpired: false, nextReplayAt: Infinity };
  return { lane, summary, load, admitted, limit, ...empty };
}

function dropExpiredRows(request: ClaimRequest, now: number): void {
  const { rules, state } = request.lane;
  const isClosed = state.breaker.state === "closed";
  const live = request.due.filter((row) => !reasonToGiveUp(runOf(row), rules.retry, isClosed, now));

  request.foundExpired = live.length < request.due.length;
  request.due = live;
}

/** Gives each lane one request at a time, until no lane can take another. */
function takeRoundRobin(requests: ClaimRequest[], workerAtStart: WorkerLoad): void {
  let worker = workerAtStart;

  function takeOne(request: ClaimRequest): boolean {
    const row = request.due[request.taken.length];
    if (!row || request.taken.length >= request.limit) return false;

    const { proven } = request.lane.state;
    const load = loadOf(row.size);
    if (!fits(load, roomFor(worker, request.load, proven))) return false;

    worker = occupy(worker, load, proven);
    request.load = plus(request.load, load);
    request.taken.push(row);
    return true;
  }

  let remaining = requests;
  while (remaining.length > 0) remaining = remaining.filter(takeOne);
}

function toWakeup(request: ClaimRequest, now: number): LaneWakeup {
  const { lane, summary, admitted, taken, foundExpired, nextReplayAt } = request;
  const { status, state, rules } = lane;
  const hasMoreDue = !foundExpired && mayHaveMoreDue(request, now);
  const starved = hasMoreDue && taken.length < admitted;
  const newLeaseEnd = taken.length > 0 ? leaseEnd(rules, now) : Infinity;

  const { sendAt, sweepAt } = nextDue(now, {
    status,
    hasWaiting: firstWaitingAt(summary) < Infinity,
    deliveryDueAt: hasMoreDue ? now : Math.min(summary.nextRetry ?? Infinity, nextReplayAt),
    admitsAt: nextAdmissionAt(state, rules, summary.inFlight + taken.length, now),
    leaseEndsAt: Math.min(summary.firstLeaseEnd ?? Infinity, newLeaseEnd),
    givesUpAt: Math.min(disablesAt(state.breaker, rules.breaker), firstExpiry(lane, summary)),
  });
  const needsSweep = foundExpired || sweepAt <= now;

  // No timer is needed for these two: a finished request wakes a starved lane, and a sweep wakes
  // its lane when it commits.
  const wakeAt = Math.min(starved ? Infinity : sendAt, needsSweep ? Infinity : sweepAt);
  const dueInMs = Math.max(0, wakeAt - now);
  return { laneId: lane.id, dueInMs, needsSweep, starved, proven: state.proven };
}

function mayHaveMoreDue({ summary, limit, due, taken }: ClaimRequest, now: number): boolean {
  if (limit > 0) return due.length > taken.length || taken.length === limit;

  const hasUntried = (summary.firstNew ?? summary.firstReplay) !== null;
  return hasUntried || (summary.firstRetry ?? Infinity) <= now;
}
