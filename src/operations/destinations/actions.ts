import { ANY_TIME, type Transaction } from "../../db/transaction.ts";
import { notFound, quote, ReknockError, wrongState } from "../../model/errors.ts";
import type { Principal } from "../../model/principal.ts";
import { withoutSlowdown } from "../../policy/lane.ts";
import { assertOperator } from "../access/confinement.ts";
import { discountPause, endBackoffs } from "../queue/backlog-updates.ts";
import { cancelQueued } from "../queue/end-deliveries.ts";
import { closeBreaker, type LoadedLane, lockLane, saveLanes } from "../queue/lanes.ts";
import { recallLeasesAhead } from "../queue/recall-leases.ts";
import { auditDestination } from "./audit.ts";
import { recordChange } from "./changes.ts";
import { getDestination, type StoredDestination } from "./destinations.ts";
import { unsubscribe } from "./save-destination.ts";

export async function pauseDestination(tx: Transaction, id: string): Promise<StoredDestination> {
  const lane = await lockLaneOf(tx, id);
  if (lane.status === "disabled") throw disabledError(id);

  lane.pausedBy = tx.principal.role === "portal" ? (lane.pausedBy ?? "portal") : "admin";
  if (lane.status === "active") {
    lane.status = "paused";
    lane.transitions.push({ type: "paused", message: "Paused on request." });
  }
  await recallLeasesAhead(tx, [lane.id]);
  await saveLanes(tx, [lane]);
  return audited(tx, "destination.pause", id);
}

/** Raises no alert, unlike a destination that the gateway disables. */
export async function disableDestination(tx: Transaction, id: string): Promise<StoredDestination> {
  const lane = await lockLaneOf(tx, id);
  if (lane.status === "paused") assertMayResume(tx.principal, lane);
  if (lane.status !== "disabled") {
    lane.status = "disabled";
    lane.transitions.push({ type: "disabled", message: "Disabled on request." });
  }
  await recallLeasesAhead(tx, [lane.id]);
  await saveLanes(tx, [lane]);
  tx.effects.laneIds.push(lane.id);
  return audited(tx, "destination.disable", id);
}

export async function resumeDestination(tx: Transaction, id: string): Promise<StoredDestination> {
  const lane = await lockLaneOf(tx, id);
  assertMayResume(tx.principal, lane);
  if (lane.status === "paused") await discountPause(tx, lane.id, lane.stored.statusSince);

  if (lane.status !== "active") {
    lane.status = "active";
    lane.transitions.push({ type: "resumed", message: "Resumed on request." });
  }
  lane.pausedBy = null;
  if (tx.principal.role === "portal") restartDisableTimer(lane, tx.now);
  else await resetLane(tx, lane);

  await saveLanes(tx, [lane]);
  tx.effects.laneIds.push(lane.id);
  return audited(tx, "destination.resume", id);
}

/** Ends each delivery's backoff, the lane's slowdown and the breaker's cooldown, to send at once. */
export async function retryDestination(tx: Transaction, id: string): Promise<StoredDestination> {
  const lane = await lockLaneOf(tx, id);
  if (lane.status !== "active") {
    throw wrongState(`Destination ${quote(id)} is ${lane.status}. Resume it instead.`);
  }
  await endBackoffs(tx, lane.id, null);
  await recordChange(tx, id, "retry");
  lane.state = withoutSlowdown(lane.state, tx.now);
  await saveLanes(tx, [lane]);
  tx.effects.laneIds.push(lane.id);
  return audited(tx, "destination.retry", id);
}

/** Returns the id of the lane. Its waiting deliveries are cancelled later, by sweeps. */
export async function deleteDestination(tx: Transaction, id: string): Promise<number> {
  const lane = await lockLaneOf(tx, id);
  const before = await getDestination(tx, id);
  await auditDestination(tx, "destination.delete", before, { before, after: null });

  lane.status = "deleted";
  await saveLanes(tx, [lane]);
  await recordChange(tx, id, "delete", lane.destination?.target);
  await unsubscribe(tx, lane.id);
  await tx.db.deleteFrom("destinations").where("id", "=", id).execute();
  await tx.db.deleteFrom("alertStates").where("laneId", "=", lane.id).execute();

  const leased = await tx.dialect.readQueueRanges([
    { laneId: lane.id, stage: "leased", dueBy: ANY_TIME, limit: ANY_TIME },
  ]);
  await cancelQueued(tx, leased);
  tx.effects.laneIds.push(lane.id);
  return lane.id;
}

export function disabledError(destinationId: string): ReknockError {
  return new ReknockError(
    "wrong_state",
    `Destination ${quote(destinationId)} is disabled. Resume it first.`,
  );
}

async function audited(
  tx: Transaction,
  action: `destination.${"pause" | "disable" | "resume" | "retry"}`,
  id: string,
): Promise<StoredDestination> {
  const destination = await getDestination(tx, id);
  await auditDestination(tx, action, destination);
  return destination;
}

function assertMayResume(principal: Principal, { pausedBy, status, state }: LoadedLane): void {
  if (pausedBy === "admin") {
    const message = "The operator paused this destination, and only the operator can resume it.";
    assertOperator(principal, message);
  }
  if (status === "active" && state.breaker.state !== "closed") {
    const message = "Only the operator can reset a breaker. It closes when a probe succeeds.";
    assertOperator(principal, message);
  }
}

/** An open breaker closes into a slow start, because the whole backlog is about to be due. */
async function resetLane(tx: Transaction, lane: LoadedLane): Promise<void> {
  const { breaker, lastSuccessAt } = lane.state;
  if (breaker.state !== "closed") await endBackoffs(tx, lane.id, lastSuccessAt);

  lane.state = withoutSlowdown(lane.state, tx.now);
  closeBreaker(lane, "The breaker was reset on request.", tx.now);
}

/** Leaves the breaker open, but gives the destination all of `disableAfter` again. */
function restartDisableTimer(lane: LoadedLane, now: number): void {
  const { breaker } = lane.state;
  if (breaker.state !== "closed")
    lane.state = { ...lane.state, breaker: { ...breaker, since: now } };
}

async function lockLaneOf(tx: Transaction, destinationId: string): Promise<LoadedLane> {
  const { laneId } = await getDestination(tx, destinationId);
  const lane = await lockLane(tx, laneId);
  if (lane.status === "deleted") throw notFound("destination", destinationId);
  return lane;
}
