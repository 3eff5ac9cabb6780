import { notFound, quote, ReknockError } from "../../model/errors.ts";
import { getDestination, type StoredDestination, unsubscribe } from "../destinations.ts";
import { ANY_TIME, type Session } from "../session.ts";
import { hastenRetries } from "./breaker-changes.ts";
import { cancelRows } from "./finish.ts";
import { closeBreaker, lockLane, saveLanes, type WorkingLane } from "./lanes.ts";

export async function pauseDestination(session: Session, id: string): Promise<StoredDestination> {
  const lane = await lockLaneOf(session, id);
  if (lane.status === "disabled") throw disabledError(id);

  lane.pausedBy = session.portal === null ? "admin" : (lane.pausedBy ?? "portal");
  if (lane.status === "active") {
    lane.status = "paused";
    lane.transitions.push({ type: "paused", message: "Paused on request." });
  }
  await saveLanes(session, [lane]);
  return getDestination(session, id);
}

export async function resumeDestination(session: Session, id: string): Promise<StoredDestination> {
  const lane = await lockLaneOf(session, id);
  if (session.portal !== null) assertPortalMayResume(lane);
  if (lane.status === "paused") await discountPause(session, lane);

  if (lane.status !== "active") {
    lane.status = "active";
    lane.transitions.push({ type: "resumed", message: "Resumed on request." });
  }
  lane.pausedBy = null;
  if (session.portal === null) await resetBreaker(session, lane);
  else restartOutage(lane, session.now);

  await saveLanes(session, [lane]);
  session.news.laneIds.push(lane.id);
  return getDestination(session, id);
}

/** Returns the lane, whose waiting deliveries are left for sweeps to cancel a batch at a time. */
export async function deleteDestination(session: Session, id: string): Promise<number> {
  const lane = await lockLaneOf(session, id);
  lane.status = "deleted";
  await saveLanes(session, [lane]);
  await unsubscribe(session, lane.id);
  await session.db.deleteFrom("destinations").where("id", "=", id).execute();

  const leased = await session.dialect.frontOf([
    { laneId: lane.id, stage: "leased", dueBy: ANY_TIME, limit: ANY_TIME },
  ]);
  await cancelRows(session, leased);
  session.news.laneIds.push(lane.id);
  return lane.id;
}

export function disabledError(destinationId: string): ReknockError {
  return new ReknockError(
    "wrong_state",
    `Destination ${quote(destinationId)} is disabled. ` +
      `Resume it first: POST /v1/destinations/${destinationId}/resume.`,
  );
}

function assertPortalMayResume({ pausedBy, status, state }: WorkingLane): void {
  if (pausedBy === "admin") {
    const message = "The operator paused this destination, and only the operator can resume it.";
    throw new ReknockError("forbidden", message);
  }
  if (status === "active" && state.breaker.state !== "closed") {
    const message = "Only the operator can reset a breaker. It closes when a probe succeeds.";
    throw new ReknockError("forbidden", message);
  }
}

async function resetBreaker(session: Session, lane: WorkingLane): Promise<void> {
  if (lane.state.breaker.state !== "closed") await hastenRetries(session, lane.id, lane.state);
  closeBreaker(lane, "The breaker was reset on request.");
}

/** Leaves the breaker open, but gives the destination all of `disableAfter` again. */
function restartOutage(lane: WorkingLane, now: number): void {
  const { breaker } = lane.state;
  if (breaker.state !== "closed")
    lane.state = { ...lane.state, breaker: { ...breaker, since: now } };
}

export async function lockLaneOf(session: Session, destinationId: string): Promise<WorkingLane> {
  const { laneId } = await getDestination(session, destinationId);
  const lane = await lockLane(session, laneId);
  if (lane.status === "deleted") throw notFound("destination", destinationId);
  return lane;
}

/**
 * Keeps the pause out of the age of deliveries that are being retried, or they would expire the
 * moment it ends. Untried ones need nothing: a closed breaker guarantees their first attempt.
 */
async function discountPause({ db, now }: Session, lane: WorkingLane): Promise<void> {
  const pausedMs = Math.max(0, now - lane.stored.statusSince);
  await db
    .updateTable("queue")
    .set((eb) => ({ runStartedAt: eb("runStartedAt", "+", pausedMs) }))
    .where("laneId", "=", lane.id)
    .where("stage", "=", "retry")
    .execute();
}
