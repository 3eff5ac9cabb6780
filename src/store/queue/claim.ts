import { admits, start } from "../../policy/admission.ts";
import { reasonToGiveUp } from "../../policy/decision.ts";
import {
  fits,
  type Load,
  loadOf,
  NO_LOAD,
  occupy,
  plus,
  roomFor,
  type WorkerLoad,
} from "../../policy/fairness.ts";
import { offerReplays } from "../replays/pace.ts";
import { ANY_TIME, type QueueRange, type Session } from "../session.ts";
import type { QueueRow } from "../tables.ts";
import { moveLane } from "./breaker-changes.ts";
import { type Front, readFronts } from "./fronts.ts";
import type { WorkingLane } from "./lanes.ts";
import { grantLeases, type Lease } from "./lease.ts";
import { type Bid, type Outlook, outlookOf } from "./outlook.ts";
import { runOf } from "./rows.ts";

/** What a worker has in flight, in all and for each lane that it asks about. */
export interface Occupancy {
  worker: WorkerLoad;
  lanes: Map<number, Load>;
}

/** Leases as many due deliveries as each lane admits and the worker has room for. */
export async function claim(
  session: Session,
  lanes: WorkingLane[],
  occupancy: Occupancy,
): Promise<{ leases: Lease[]; outlooks: Outlook[] }> {
  const { now } = session;
  const fronts = await readFronts(
    session,
    lanes.map((lane) => lane.id),
  );
  const bids = lanes.flatMap((lane) => {
    const front = fronts.get(lane.id);
    return front ? [openBid(lane, front, occupancy, now)] : [];
  });

  await readDue(session, bids);
  await offerReplays(session, bids);
  for (const bid of bids) dropSpent(bid, now);
  deal(bids, occupancy.worker);
  for (const { lane, taken } of bids) {
    if (taken.length > 0) moveLane(lane, start(lane.state, taken.length, lane.rules, now), now);
  }

  const choices = bids.flatMap(({ lane, taken }) => taken.map((row) => ({ lane, row })));
  const leases = await grantLeases(session, choices);
  return { leases, outlooks: bids.map((bid) => outlookOf(bid, now)) };
}

function openBid(lane: WorkingLane, front: Front, occupancy: Occupancy, now: number): Bid {
  const held = occupancy.lanes.get(lane.id) ?? NO_LOAD;
  const admitted =
    lane.status === "active" ? admits(lane.state, lane.rules, front.inFlight, now) : 0;
  const room = roomFor(occupancy.worker, held, lane.state.proven);
  const limit = Math.max(0, Math.min(admitted, room.sockets));
  const nothingYet = { due: [], taken: [], sawSpent: false, nextReplayAt: Infinity };
  return { lane, front, held, admitted, limit, ...nothingYet };
}

/**
 * Reads each lane's due rows, in the order that they should go. Reading lane by lane is what keeps
 * a million rows behind one open breaker from slowing the others.
 */
async function readDue(session: Session, bids: Bid[]): Promise<void> {
  const active = new Map(bids.filter((bid) => bid.limit > 0).map((bid) => [bid.lane.id, bid]));
  const ranges = [...active.values()].flatMap((bid) => dueRanges(bid, session.now));
  for (const row of await session.dialect.frontOf(ranges)) active.get(row.laneId)?.due.push(row);

  for (const bid of active.values()) {
    const { id, state } = bid.lane;
    const isClosed = state.breaker.state === "closed";
    const probes = isClosed ? [] : await newestUntried(session, id, bid.limit);
    bid.due = [...probes, ...bid.due.sort((a, b) => a.dueAt - b.dueAt)];
  }
}

/** Leaves to the sweep the rows that may not be sent again. */
function dropSpent(bid: Bid, now: number): void {
  const { rules, state } = bid.lane;
  const isClosed = state.breaker.state === "closed";
  const live = bid.due.filter((row) => !reasonToGiveUp(runOf(row), rules.retry, isClosed, now));
  bid.sawSpent = live.length < bid.due.length;
  bid.due = live;
}

function dueRanges({ lane, front, limit }: Bid, now: number): QueueRange[] {
  const ranges: QueueRange[] = [];
  if (front.firstNew !== null && lane.state.breaker.state === "closed") {
    ranges.push({ laneId: lane.id, stage: "new", dueBy: ANY_TIME, limit });
  }
  if (front.firstRetry !== null && front.firstRetry <= now) {
    ranges.push({ laneId: lane.id, stage: "retry", dueBy: now, limit });
  }
  return ranges;
}

/** The best probes: a delivery that has failed before may be failing for its payload. */
function newestUntried({ db }: Session, laneId: number, limit: number): Promise<QueueRow[]> {
  return db
    .selectFrom("queue")
    .selectAll()
    .where("laneId", "=", laneId)
    .where("stage", "=", "new")
    .orderBy("dueAt", "desc")
    .orderBy("deliveryId", "desc")
    .limit(limit)
    .execute();
}

/** Gives each lane one request in turn, until none can take another. */
function deal(bids: Bid[], workerAtStart: WorkerLoad): void {
  let worker = workerAtStart;

  function takeOne(bid: Bid): boolean {
    const row = bid.due[bid.taken.length];
    if (!row || bid.taken.length >= bid.limit) return false;

    const { proven } = bid.lane.state;
    const load = loadOf(row.size);
    if (!fits(load, roomFor(worker, bid.held, proven))) return false;

    worker = occupy(worker, load, proven);
    bid.held = plus(bid.held, load);
    bid.taken.push(row);
    return true;
  }

  let takers = bids;
  while (takers.length > 0) takers = takers.filter(takeOne);
}
