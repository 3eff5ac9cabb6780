import type { Transaction } from "../../db/transaction.ts";
import { notFound } from "../../model/errors.ts";
import type { LaneReport } from "../../model/status.ts";
import { formatTime } from "../../model/time.ts";
import { blockedUntil, paceOf } from "../../policy/admission.ts";
import { getDestination } from "../destinations/destinations.ts";
import { readQueueSummaries } from "../dispatch/next-due.ts";
import { readLane } from "../queue/lanes.ts";
import { describeLane } from "./lane-message.ts";
import { findTrouble } from "./lane-trouble.ts";

/** A destination's breaker, pace and backlog, as `GET /v1/destinations/{id}/lane` shows them. */
export async function readLaneReport(tx: Transaction, destinationId: string): Promise<LaneReport> {
  const { now } = tx;
  const { laneId, health } = await getDestination(tx, destinationId);
  const lane = await readLane(tx, laneId);
  const { breaker, window } = lane.state;

  const queue = (await readQueueSummaries(tx, [laneId])).get(laneId);
  if (!queue) throw notFound("destination", destinationId);
  const trouble = await findTrouble(tx, lane, queue, health);
  const isProbing = breaker.state === "open" && lane.status === "active";
  const pace = paceOf(lane.state, lane.rules, now);

  return {
    ...health,
    troubledSince: formatTime(trouble?.since ?? null),
    trouble: trouble?.cause ?? null,
    message: await describeLane(tx, lane, queue, trouble?.cause),
    outageSince: breaker.state === "closed" ? null : formatTime(breaker.since),
    nextProbeAt: isProbing ? formatTime(Math.max(blockedUntil(lane.state), now)) : null,
    disablesAt: formatTime(lane.stored.disablesAt),
    pausedBy: lane.pausedBy,
    window: Math.min(window, lane.rules.limits.concurrency),
    pace: pace && Number(pace.toPrecision(3)),
    inFlight: queue.inFlight,
  };
}
