import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import { admits, nextAdmissionAt, start } from "../../policy/admission.ts";
import { disablesAt } from "../../policy/breaker.ts";
import { reasonToGiveUp } from "../../policy/decision.ts";
import { fits, loadOf, turnSize } from "../../policy/fairness.ts";
import { LEASE_AHEAD_MS } from "../../policy/lease-ahead.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import { setLaneState } from "../queue/lanes.ts";
import { runOf } from "../queue/queue.ts";
import type { DueRowsRequest } from "./due-rows.ts";
import { addReplayRows, readDueRows, readEarlyRows } from "./due-rows.ts";
import type { InFlightLoad, LoadOwner } from "./in-flight-load.ts";
import { addLoad, copyLoad, roomOf } from "./in-flight-load.ts";
import type { AheadRequest } from "./lease-ahead.ts";
import { findLeasesAheadAllowed, hasOnlyNewDue, mayKeepLeasesAhead } from "./lease-ahead.ts";
import type { ChosenRow, ClaimedDelivery } from "./leases.ts";
import { grantLeases, leaseEnd } from "./leases.ts";
import type { LaneWakeup, QueueSummary } from "./next-due.ts";
import { firstExpiry, firstWaitingAt, nextDue, readQueueSummaries } from "./next-due.ts";
import { readTenantSlots, type TenantSlots } from "./tenant-slots.ts";

/** What the worker has room and time for. */
export interface ClaimLimits extends AheadRequest {
  inFlight: InFlightLoad;
  /** About how many requests to start. The tenants of the claim share them equally. */
  cycleSize: number;
}

/** One lane's share of a claim, filled in step by step. */
interface ClaimRequest extends DueRowsRequest {
  owner: LoadOwner;
  tenantSlots: TenantSlots;
  /** How many requests the lane's breaker, pace and limits allow now. */
  admitted: number;
  /** The start of `due` that gets leased. */
  taken: QueueRow[];
  /** Whether a due row was too old or out of attempts, so that a sweep must end it. */
  foundExpired: boolean;
}

/** Shared by the tenants that have no limit. Taking from Infinity changes nothing. */
const UNLIMITED: TenantSlots = { free: Infinity, isLocked: false };

/** About as long as the other worker's claim for the tenant takes. */
const LOCKED_TENANT_WAIT_MS = 5;

/** Leases as many due deliveries as each lane admits and the worker has room for. */
export async function claim(
  tx: Transaction,
  lanes: LoadedLane[],
  limits: ClaimLimits,
): Promise<{ claimed: ClaimedDelivery[]; wakeups: LaneWakeup[] }> {
  if (lanes.length === 0) return { claimed: [], wakeups: [] };

  const { now } = tx;
  const laneIds = lanes.map((lane) => lane.id);
  const [summaries, ahead, earlyRows, slots] = await Promise.all([
    readQueueSummaries(tx, laneIds),
    findLeasesAheadAllowed(tx, lanes, limits),
    readEarlyRows(tx, laneIds, limits.cycleSize),
    readTenantSlots(tx, lanes),
  ]);
  const requests = lanes.flatMap((lane) => {
    const summary = summaries.get(lane.id);
    const tenantSlots = slots.get(lane.tenant) ?? UNLIMITED;
    return summary
      ? [toClaimRequest(lane, summary, tenantSlots, ahead.get(lane.id) ?? 0, now)]
      : [];
  });

  // The claim adds to a copy, because the transaction may run again.
  const inFlight = copyLoad(limits.inFlight);
  const tenants = groupByTenant(requests.filter((request) => canSend(request, inFlight, now)));
  for (const own of tenants) shareTurn(own, turnSize(limits.cycleSize, tenants.length), inFlight);

  await readDueRows(tx, requests, earlyRows);
  if (requests.some(({ summary }) => summary.replayId)) await addReplayRows(tx, requests);
  for (const request of requests) dropExpiredRows(request, now);
  const chosen = takeRoundRobin(tenants, inFlight);

  for (const { lane, taken } of requests) {
    if (taken.length > 0) setLaneState(lane, start(lane.state, taken, lane.rules, now), now);
  }
  for (const { lane, isAhead } of chosen) if (isAhead) lane.leasedAheadUntil = now + LEASE_AHEAD_MS;

  const claimed = await grantLeases(tx, chosen, limits.workerId);
  return { claimed, wakeups: requests.map((request) => toWakeup(request, inFlight, now)) };
}

function toClaimRequest(
  lane: LoadedLane,
  summary: QueueSummary,
  tenantSlots: TenantSlots,
  leasesAhead: number,
  now: number,
): ClaimRequest {
  const owner = { laneId: lane.id, tenant: lane.tenant, proven: lane.state.proven };
  const usedSlots = summary.inFlight - (hasOnlyNewDue(summary, now) ? leasesAhead : 0);
  const admitted = lane.status === "active" ? admits(lane.state, lane.rules, usedSlots, now) : 0;

  return {
    lane,
    summary,
    usedSlots,
    owner,
    tenantSlots,
    admitted,
    limit: 0,
    backlogLimit: 0,
    due: [],
    taken: [],
    foundExpired: false,
    nextReplayAt: Infinity,
  };
}

function canSend(request: ClaimRequest, inFlight: InFlightLoad, now: number): boolean {
  return request.admitted > 0 && hasDueRows(request.summary, now) && hasRoom(request, inFlight);
}

function hasDueRows({ firstNew, firstReplay, firstRetry }: QueueSummary, now: number): boolean {
  return (firstNew ?? firstReplay) !== null || (firstRetry ?? Infinity) <= now;
}

/** Whether tenant and worker have room for the lane's next row or, if none was read, a small one. */
function hasRoom(
  { owner, tenantSlots, due, taken }: ClaimRequest,
  inFlight: InFlightLoad,
): boolean {
  if (tenantSlots.free === 0) return false;
  return fits(loadOf(due[taken.length]?.delivery.size ?? 0), roomOf(inFlight, owner));
}

function groupByTenant(requests: ClaimRequest[]): ClaimRequest[][] {
  const byTenant = new Map<string, ClaimRequest[]>();
  for (const request of requests) {
    const own = byTenant.get(request.owner.tenant) ?? [];
    own.push(request);
    byTenant.set(request.owner.tenant, own);
  }
  return [...byTenant.values()];
}

/** Divides a tenant's turn among its lanes. Each gets at least one request, so none is passed over. */
function shareTurn(requests: ClaimRequest[], turn: number, inFlight: InFlightLoad): void {
  let left = turn;
  for (const [index, request] of requests.entries()) {
    const share = Math.max(1, Math.ceil(left / (requests.length - index)));
    const room = Math.min(roomOf(inFlight, request.owner).sockets, request.tenantSlots.free);
    request.limit = Math.min(share, request.admitted, room);
    left -= request.limit;
  }
}

function dropExpiredRows(request: ClaimRequest, now: number): void {
  const { rules, state } = request.lane;
  const isClosed = state.breaker.state === "closed";
  const unexpired = request.due.filter(
    ({ delivery }) => !reasonToGiveUp(runOf(delivery), rules.retry, isClosed, now),
  );

  request.foundExpired = unexpired.length < request.due.length;
  request.due = unexpired;
}

/** Gives each tenant one request at a time, from each of its lanes in turn, while any fits. */
function takeRoundRobin(tenants: ClaimRequest[][], inFlight: InFlightLoad): ChosenRow[] {
  const chosen: ChosenRow[] = [];

  function takeOne(queue: ClaimRequest[]): boolean {
    for (let request = queue.shift(); request; request = queue.shift()) {
      const { lane, summary, owner, due, taken, limit } = request;
      const choice = due[taken.length];
      if (!choice || taken.length >= limit || !hasRoom(request, inFlight)) continue;

      const { delivery: row, isOldest } = choice;
      addLoad(inFlight, owner, loadOf(row.size));
      request.tenantSlots.free -= 1;
      taken.push(row);
      const isAhead = summary.inFlight + taken.length > lane.rules.limits.concurrency;
      chosen.push({ lane, owner, row, isOldest, isAhead });
      queue.push(request);
      return true;
    }
    return false;
  }

  let remaining = tenants;
  while (remaining.length > 0) remaining = remaining.filter(takeOne);
  return chosen;
}

function toWakeup(request: ClaimRequest, inFlight: InFlightLoad, now: number): LaneWakeup {
  const { lane, summary, usedSlots, admitted, taken, foundExpired, nextReplayAt } = request;
  const { status, state, rules } = lane;
  const hasMoreDue = !foundExpired && mayHaveMoreDue(request, now);
  const { isLocked } = request.tenantSlots;
  const starved = hasMoreDue && taken.length < admitted && !isLocked && !hasRoom(request, inFlight);
  const backlogDueAt = isLocked ? now + LOCKED_TENANT_WAIT_MS : now;
  const newLeaseEnd = taken.length > 0 ? leaseEnd(rules, now) : Infinity;

  const { sendAt, sweepAt } = nextDue(now, {
    status,
    hasWaiting: firstWaitingAt(summary) < Infinity,
    deliveryDueAt: hasMoreDue
      ? backlogDueAt
      : Math.min(summary.nextRetry ?? Infinity, nextReplayAt),
    admitsAt: nextAdmissionAt(state, rules, usedSlots + taken.length, now),
    leaseEndsAt: Math.min(summary.firstLeaseEnd ?? Infinity, newLeaseEnd),
    givesUpAt: Math.min(disablesAt(state.breaker, rules.breaker), firstExpiry(lane, summary)),
  });
  const needsSweep = foundExpired || sweepAt <= now;

  // No timer is needed for these two: a finished request wakes a starved lane, and a sweep wakes
  // its lane when it commits.
  const wakeAt = Math.min(starved ? Infinity : sendAt, needsSweep ? Infinity : sweepAt);
  const dueInMs = Math.max(0, wakeAt - now);
  const hasOnlyNew = summary.firstRetry === null && summary.firstReplay === null;
  return {
    laneId: lane.id,
    dueInMs,
    needsSweep,
    isDrained: hasOnlyNew && !hasMoreDue && !needsSweep,
    starved,
    proven: state.proven,
    keepsLeasesAhead: mayKeepLeasesAhead(lane, now),
  };
}

function mayHaveMoreDue({ summary, limit, due, taken }: ClaimRequest, now: number): boolean {
  if (limit === 0) return hasDueRows(summary, now);
  return due.length > taken.length || taken.length === limit;
}
