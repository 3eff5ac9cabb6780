/** An upper bound on how much longer a lease lasts than the destination's timeout. */
const MAX_LEASE_GRACE_MS = 10_000;

/** A worker can take a moment to notice that a connection was cut. */
const FAULT_DETECTION_MS = 2000;

/** Timers and the clock that measures them can disagree by a little. */
const TIMER_SLACK_MS = 20;

/**
 * Whether an attempt had a valid reason to end without a response. Either it waited for the whole
 * timeout, which a slow machine alone can cause, or a fault was injected during its lease.
 */
export function isFailureExplained(attempt, { timeoutMs }, faults) {
  if (!attempt?.error) return false;
  if (attempt.error === "timeout") return attempt.durationMs >= timeoutMs - TIMER_SLACK_MS;
  if (isWorkerStall(attempt, timeoutMs)) return true;

  const leaseEnd = attempt.startedAt + timeoutMs + MAX_LEASE_GRACE_MS;
  return faults.some(
    ({ isGraceful, startedAt, endedAt }) =>
      !isGraceful && startedAt <= leaseEnd && attempt.startedAt <= endedAt + FAULT_DETECTION_MS,
  );
}

/** The worker noticed a timeout late, and so reported "interrupted" before the lease ended. */
function isWorkerStall({ error, durationMs }, timeoutMs) {
  return error === "interrupted" && durationMs > timeoutMs && durationMs < timeoutMs + 5000;
}
