import { badTypes } from "./failing-types.ts";
import type { Lane, Observation } from "./lane.ts";

// Whether a failure is the receiver's or the event's own. Only the receiver's failures may slow a
// lane, or bad events would hold up good ones.

/** A request that takes longer than this to fail keeps a slot of the window from others. */
const SLOW_FAILURE_MS = 1000;
/** With no success for this long, a bad event type no longer explains a failure. */
const BAD_TYPE_VALID_MS = 60_000;
const RECENT_SUCCESS_MS = 2000;
const MUCH_OLDER_MS = 1000;

/** Whether the receiver has shown, with other events, that it is up. */
export function isEventAtFault(lane: Lane, request: Observation, now: number): boolean {
  return (
    hasFailedBeforeASuccess(lane, request) ||
    hasBadType(lane, request, now) ||
    wasOvertaken(lane, request, now) ||
    isOlderThanWhatSucceeds(lane, request, now)
  );
}

/**
 * Whether a 502, 503 or 504 may be caused by load. A refused retry could be either that or a bad
 * payload. But retries of bad payloads never succeed, so it counts only while other retries do.
 */
export function mayBeOverload(lane: Lane, request: Observation, now: number): boolean {
  if (hasBadType(lane, request, now)) return false;

  const doRetriesSucceed = now - lane.lastRetrySuccessAt < RECENT_SUCCESS_MS;
  return doRetriesSucceed || !hasFailedBeforeASuccess(lane, request);
}

/** Whether a retry of this event would very likely fail too, or fail at great cost. */
export function isUnpromising(lane: Lane, request: Observation, now: number): boolean {
  const hasHungAlone = isSlowFailure(request, now) && wasOvertaken(lane, request, now);
  return hasHungAlone || hasBadType(lane, request, now);
}

export function isSlowFailure({ startedAt }: Observation, now: number): boolean {
  return now - startedAt > SLOW_FAILURE_MS;
}

function hasFailedBeforeASuccess({ lastSuccessAt }: Lane, { firstFailedAt }: Observation): boolean {
  return firstFailedAt !== null && lastSuccessAt !== null && lastSuccessAt >= firstFailedAt;
}

function hasBadType(lane: Lane, { eventType }: Observation, now: number): boolean {
  const isReceiverUp = now - (lane.lastSuccessAt ?? 0) < BAD_TYPE_VALID_MS;
  return isReceiverUp && badTypes(lane.failingTypes).includes(eventType);
}

/** Whether another request both started and succeeded during the second half of this one. */
function wasOvertaken(lane: Lane, { startedAt }: Observation, now: number): boolean {
  return lane.lastSuccessStartedAt > (startedAt + now) / 2;
}

/** Whether the receiver has just taken a much newer event, as it does beside a batch of bad ones. */
function isOlderThanWhatSucceeds(lane: Lane, { queuedAt }: Observation, now: number): boolean {
  const isTakingEvents = lane.proven && now - (lane.lastSuccessAt ?? 0) < RECENT_SUCCESS_MS;
  return isTakingEvents && lane.lastSuccessQueuedAt - queuedAt > MUCH_OLDER_MS;
}
