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

/** An ordering key is left out because its group would be locked before its lane. */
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

  // Workers hear only of the lanes that this one could not serve.
  const served = response.wakeups.flatMap(({ laneId, starved }) => (starved ? [] : [laneId]));
  effects.laneIds.push(...newWork.filter((laneId) => !served.includes(laneId)));
  return { ...response, acceptances };
}
