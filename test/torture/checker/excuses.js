/** The most by which a lease may outlast the destination's timeout. */
const LEASE_GRACE_MS = 10_000;

/** A worker can take a moment to notice that a connection was cut. */
const AFTERMATH_MS = 2000;

/** Timers and the clock that measures them can disagree by a little. */
const TIMER_SLACK_MS = 20;

/**
 * Whether an attempt had a good reason to end without an answer: it waited out the whole timeout,
 * which a slow machine can cause by itself, or a fault struck during its lease.
 */
export function isExcused(attempt, { timeoutMs }, faults) {
  if (!attempt?.error) return false;
  if (attempt.error === "timeout") return attempt.durationMs >= timeoutMs - TIMER_SLACK_MS;
  if (isOwnStall(attempt, timeoutMs)) return true;

  const leaseEnd = attempt.startedAt + timeoutMs + LEASE_GRACE_MS;
  return faults.some(
    ({ isGraceful, startedAt, endedAt }) =>
      !isGraceful && startedAt <= leaseEnd && attempt.startedAt <= endedAt + AFTERMATH_MS,
  );
}

/** A timeout that the worker noticed late, and so reported as interrupted before its lease ended. */
function isOwnStall({ error, durationMs }, timeoutMs) {
  return error === "interrupted" && durationMs > timeoutMs && durationMs < timeoutMs + 5000;
}
