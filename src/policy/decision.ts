import { backoff, harderBackoff } from "./backoff.ts";
import { type Classification, isInconclusive } from "./classification.ts";
import { MAX_WAIT_MS, type Random, type RetryRules } from "./rules.ts";

export const DEAD_REASONS = [
  "exhausted",
  "expired",
  "rejected",
  "gone",
  "disabled",
  "blocked",
  "expression",
] as const;
export type DeadReason = (typeof DEAD_REASONS)[number];

/** A delivery's progress since it was created or last replayed. */
export interface Run {
  startedAt: number;
  attempts: number;
  /** The wait before the latest attempt; null before the second. */
  lastWaitMs: number | null;
}

export type WaitBasis = "backoff" | "harder-backoff" | "retry-after" | "at-once";

/** What happens to a delivery after an attempt. */
export type Decision =
  | { kind: "succeeded" }
  | { kind: "cancelled" }
  | { kind: "dead"; reason: DeadReason }
  | { kind: "retry"; waitMs: number; basis: WaitBasis };

type Retryable = Extract<Classification, { kind: "retry" }>;

export const RETRY_AFTER_JITTER = 0.1;

/**
 * Decides what happens after an attempt, which `run` already counts. A `Retry-After` replaces the
 * backoff, and jitter only ever adds to it.
 */
export function decide(
  classification: Classification,
  run: Run,
  rules: RetryRules,
  now: number,
  random: Random,
): Exclude<Decision, { kind: "cancelled" }> {
  if (classification.kind !== "retry") return classification;
  if (run.attempts >= rules.maxAttempts) return { kind: "dead", reason: "exhausted" };

  const timeLeftMs = rules.maxAgeMs === null ? Infinity : run.startedAt + rules.maxAgeMs - now;
  const { waitMs, basis } = chooseWait(classification, run, rules, random);
  if (waitMs > Math.min(timeLeftMs, MAX_WAIT_MS)) return { kind: "dead", reason: "expired" };

  if (basis !== "retry-after" || rules.jitter === "none") return { kind: "retry", waitMs, basis };

  // Limit the jitter, so that it cannot push the retry past `maxAge`.
  const roomMs = Math.min(waitMs * RETRY_AFTER_JITTER, (timeLeftMs - waitMs) / 2);
  return { kind: "retry", waitMs: waitMs + Math.floor(random() * roomMs), basis };
}

function chooseWait(
  classification: Retryable,
  run: Run,
  rules: RetryRules,
  random: Random,
): { waitMs: number; basis: WaitBasis } {
  if (classification.retryAfterMs !== null)
    return { waitMs: classification.retryAfterMs, basis: "retry-after" };
  if (isInconclusive(classification.cause)) return { waitMs: 0, basis: "at-once" };

  const harder = classification.cause === "rate-limit";
  const draw = harder ? harderBackoff : backoff;
  const waitMs = draw(rules, run.attempts - 1, run.lastWaitMs ?? 0, random);
  return {
    waitMs: Math.min(Math.round(waitMs), MAX_WAIT_MS),
    basis: harder ? "harder-backoff" : "backoff",
  };
}

/** When a waiting delivery expires. An untried one never does while the breaker is closed. */
export function expiresAt(
  run: Pick<Run, "startedAt" | "attempts">,
  rules: RetryRules,
  breakerClosed: boolean,
): number {
  if (rules.maxAgeMs === null || (breakerClosed && run.attempts === 0)) return Infinity;
  return run.startedAt + rules.maxAgeMs;
}

/**
 * Why a waiting delivery may not be sent again, or null. Its settings may have changed meanwhile.
 */
export function reasonToGiveUp(
  run: Run,
  rules: RetryRules,
  breakerClosed: boolean,
  now: number,
): DeadReason | null {
  if (run.attempts >= rules.maxAttempts) return "exhausted";
  return now > expiresAt(run, rules, breakerClosed) ? "expired" : null;
}
