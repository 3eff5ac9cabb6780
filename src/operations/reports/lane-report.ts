import type { Transaction } from "../../db/transaction.ts";
import { formatDuration } from "../../model/duration.ts";
import type { LaneReport } from "../../model/status.ts";
import { formatTime } from "../../model/time.ts";
import { blockedUntil } from "../../policy/admission.ts";
import { getDestination } from "../destinations/destinations.ts";
import { readQueueSummaries } from "../dispatch/next-due.ts";
import { type LoadedLane, readLane } from "../queue/lanes.ts";

/** A destination's breaker, pace and backlog, as `GET /v1/destinations/{id}/lane` shows them. */
export async function readLaneReport(tx: Transaction, destinationId: string): Promise<LaneReport> {
  const { db, now } = tx;
  const { laneId, health } = await getDestination(tx, destinationId);
  const lane = await readLane(tx, laneId);
  const { breaker, window, pace, lastSuccessAt } = lane.state;

  const { backlog } = await db
    .selectFrom("deliveryQueue")
    .select((eb) => eb.fn.countAll<number>().as("backlog"))
    .where("laneId", "=", laneId)
    .executeTakeFirstOrThrow();
  const isProbing = breaker.state === "open" && lane.status === "active";

  return {
    ...health,
    message: await describe(tx, lane),
    outageSince: breaker.state === "closed" ? null : formatTime(breaker.since),
    nextProbeAt: isProbing ? formatTime(Math.max(blockedUntil(lane.state), now)) : null,
    disablesAt: formatTime(lane.stored.disablesAt),
    lastSuccessAt: formatTime(lastSuccessAt),
    pausedBy: lane.pausedBy,
    window: Math.min(window, lane.rules.limits.concurrency),
    pace: pace.perSecond && Number(pace.perSecond.toPrecision(3)),
    inFlight: (await readQueueSummaries(tx, [laneId])).get(laneId)?.inFlight ?? 0,
    backlog,
  };
}

async function describe(tx: Transaction, lane: LoadedLane): Promise<string> {
  const { now } = tx;
  const { breaker, heldUntil, proven, lastSuccessAt } = lane.state;

  if (lane.status === "paused") return "Paused. Deliveries wait, and none expires.";
  if (lane.status === "disabled") {
    const cause = await lastCauseOfDisabling(tx, lane.id);
    return `Disabled. ${cause} New events become dead letters until it is resumed.`;
  }
  // A breaker that was turned off keeps its state until the next result.
  const failures = lane.rules.breaker?.failures;
  if (failures && breaker.state !== "closed") {
    return (
      `The breaker opened ${formatDuration(now - breaker.since)} ago, after ` +
      `${failures} requests in a row failed. Only probes are sent, and the ` +
      "rest wait without using up attempts."
    );
  }
  if (heldUntil > now) {
    return `The receiver's Retry-After holds all requests for ${formatDuration(heldUntil - now)} more.`;
  }
  if (failures && breaker.state === "closed" && breaker.streak > 0) {
    const requests = breaker.streak === 1 ? "request" : `${breaker.streak} requests`;
    return `The last ${requests} failed. The breaker opens at ${failures} in a row.`;
  }
  if (lastSuccessAt === null) return "Nothing has been delivered yet.";
  return proven ? "Deliveries go out as they come." : "The last request failed.";
}

async function lastCauseOfDisabling({ db }: Transaction, laneId: number): Promise<string> {
  const row = await db
    .selectFrom("transitions")
    .select("message")
    .where("laneId", "=", laneId)
    .where("type", "=", "disabled")
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  return row?.message ?? "";
}
