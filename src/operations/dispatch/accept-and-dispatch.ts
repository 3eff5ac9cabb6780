import type { Transaction } from "../../db/transaction.ts";
import type { Acceptance, Submission } from "../ingest/accept-events.ts";
import { acceptEvents } from "../ingest/accept-events.ts";
import type { ClaimLimits } from "./claim.ts";
import { MAX_EARLY_ROWS } from "./due-rows.ts";
import type { CycleWork, DispatchResponse } from "./record-and-claim.ts";
import { recordAndClaim } from "./record-and-claim.ts";

/** The sender's acknowledgement waits for the whole transaction, so all of it is kept small. */
const MAX_EVENTS = MAX_EARLY_ROWS;
const MAX_LANES = 8;

/** An event with an ordering key may not: its group would be locked before its lane, and deadlock. */
export function mayShareCycle(submissions: Submission[]): boolean {
  const events = submissions.flat();
  return (
    events.length <= MAX_EVENTS &&
    events.every(({ orderingKey, largePayload }) => orderingKey === null && !largePayload)
  );
}

/** Stores events, and runs a dispatch cycle that claims from their lanes too, in one commit. */
export async function acceptAndDispatch(
  tx: Transaction,
  submissions: Submission[],
  request: CycleWork & ClaimLimits,
): Promise<DispatchResponse & { acceptances: Acceptance[] }> {
  const { effects } = tx;
  const acceptances = await acceptEvents(tx, submissions);
  const newWork = effects.laneIds.length <= MAX_LANES ? effects.laneIds.splice(0) : [];

  const laneIds = [...new Set([...request.laneIds, ...newWork])];
  const response = await recordAndClaim(tx, { ...request, laneIds, cycleSize: MAX_EVENTS });

  // A lane is announced only if a delivery still waits in it. The worker whose request holds the
  // slot may believe the lane drained, and would record the result without claiming.
  const drained = response.wakeups.flatMap(({ laneId, isDrained }) => (isDrained ? [laneId] : []));
  effects.laneIds.push(...newWork.filter((laneId) => !drained.includes(laneId)));
  return { ...response, acceptances };
}
