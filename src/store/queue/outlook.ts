import { nextAdmissionAt } from "../../policy/admission.ts";
import { disablesAt } from "../../policy/breaker.ts";
import { expiresAt } from "../../policy/decision.ts";
import type { Load } from "../../policy/fairness.ts";
import type { QueueRow } from "../tables.ts";
import type { Front } from "./fronts.ts";
import type { WorkingLane } from "./lanes.ts";
import { LEASE_GRACE_MS } from "./lease.ts";

/** One lane's part in a claim. */
export interface Bid {
  lane: WorkingLane;
  front: Front;
  held: Load;
  /** How many requests the lane's own rules allow now. */
  admitted: number;
  /** The same, within the worker's free sockets. */
  limit: number;
  due: QueueRow[];
  taken: QueueRow[];
  /** Whether a due row turned out to be one that a sweep must give up on. */
  sawSpent: boolean;
  /** When the pace of a bulk replay lets more of it go. */
  nextReplayAt: number;
}

/** When a lane is next worth a look. Times are relative, so the worker's own clock is irrelevant. */
export interface Outlook {
  laneId: number;
  /** Null if nothing will come due by itself. */
  lookInMs: number | null;
  needsSweep: boolean;
  /** It could have sent more, had the worker had room. */
  starved: boolean;
  proven: boolean;
}

/** Lets deliveries that expire in a steady stream be swept in batches. */
const EXPIRY_SLACK_MS = 100;

export function outlookOf(bid: Bid, now: number): Outlook {
  const sweepAt = nextSweepAt(bid, now);
  const needsSweep = bid.sawSpent || sweepAt <= now;

  const hasMoreDue = !bid.sawSpent && mayHaveMoreDue(bid, now);
  const starved = hasMoreDue && bid.taken.length < bid.admitted;
  const sendAt = starved ? Infinity : nextSendAt(bid, hasMoreDue, now);

  // A sweep ends with a look of its own.
  const lookAt = Math.min(sendAt, needsSweep ? Infinity : sweepAt);
  const lookInMs = lookAt === Infinity ? null : Math.max(0, lookAt - now);
  return { laneId: bid.lane.id, lookInMs, needsSweep, starved, proven: bid.lane.state.proven };
}

function mayHaveMoreDue({ front, limit, due, taken }: Bid, now: number): boolean {
  if (limit > 0) return due.length > taken.length || taken.length === limit;
  return (front.firstNew ?? front.firstReplay) !== null || (front.firstRetry ?? Infinity) <= now;
}

function nextSendAt(bid: Bid, hasMoreDue: boolean, now: number): number {
  const { lane, front, taken, nextReplayAt } = bid;
  if (lane.status !== "active") return Infinity;

  const dueAt = hasMoreDue ? now : Math.min(front.nextRetry ?? Infinity, nextReplayAt);
  const inFlight = front.inFlight + taken.length;
  return Math.max(dueAt, nextAdmissionAt(lane.state, lane.rules, inFlight, now));
}

function nextSweepAt({ lane, front, taken }: Bid, now: number): number {
  const newLeaseEnd = taken.length > 0 ? now + lane.rules.timeoutMs + LEASE_GRACE_MS : Infinity;
  const leaseEnd = Math.min(front.firstLeaseEnd ?? Infinity, newLeaseEnd);

  switch (lane.status) {
    case "paused":
      return leaseEnd;
    case "disabled":
    case "deleted":
      return (front.firstNew ?? front.firstRetry ?? front.firstReplay) === null ? leaseEnd : now;
    case "active": {
      const disabling = disablesAt(lane.state.breaker, lane.rules.breaker);
      return Math.min(leaseEnd, disabling, firstExpiry(lane, front) + EXPIRY_SLACK_MS);
    }
  }
}

function firstExpiry({ state, rules }: WorkingLane, front: Front): number {
  const isClosed = state.breaker.state === "closed";
  const firstUntried = Math.min(front.firstNew ?? Infinity, front.firstReplay ?? Infinity);
  return Math.min(
    expiresAt({ startedAt: firstUntried, attempts: 0 }, rules.retry, isClosed),
    expiresAt({ startedAt: front.oldestRetry ?? Infinity, attempts: 1 }, rules.retry, isClosed),
  );
}
