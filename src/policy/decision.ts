import { backoff, harderBackoff } from "./backoff.ts";
import { LONGEST_WAIT_MS, type Random, type RetryRules } from "./rules.ts";
import type { Verdict } from "./verdict.ts";

export const DEAD_REASONS = [
  "exhausted",
  "expired",
  "rejected",
  "gone",
  "disabled",
  "blocked",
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

export type Decision =
  | { kind: "succeeded" }
  | { kind: "dead"; reason: DeadReason }
  | { kind: "retry"; waitMs: number; basis: WaitBasis };

type RetryVerdict = Extract<Verdict, { kind: "retry" }>;

export const RETRY_AFTER_JITTER = 0.1;

/** What becomes of a delivery after an attempt, which `run` already counts. */
export function decide(
  verdict: Verdict,
  run: Run,
  rules: RetryRules,
  now: number,
  random: Random,
): Decision {
  if (verdict.kind !== "retry") return verdict;
  if (run.attempts >= rules.maxAttempts) return { kind: "dead", reason: "exhausted" };

  const timeLeftMs = rules.maxAgeMs === null ? Infinity : run.startedAt + rules.maxAgeMs - now;
  const { waitMs, basis } = chooseWait(verdict, run, rules, random);
  if (waitMs > Math.min(timeLeftMs, LONGEST_WAIT_MS)) return { kind: "dead", reason: "expired" };

  if (basis !== "retry-after" || rules.jitter === "none") return { kind: "retry", waitMs, basis };

  // Jitter must not be what carries the delivery past its age.
  const roomMs = Math.min(waitMs * RETRY_AFTER_JITTER, (timeLeftMs - waitMs) / 2);
  return { kind: "retry", waitMs: waitMs + Math.floor(random() * roomMs), basis };
}

function chooseWait(
  verdict: RetryVerdict,
  run: Run,
  rules: RetryRules,
  random: Random,
): { waitMs: number; basis: WaitBasis } {
  if (verdict.retryAfterMs !== null) return { waitMs: verdict.retryAfterMs, basis: "retry-after" };
  if (verdict.cause === "stale-socket" || verdict.cause === "interrupted") {
    return { waitMs: 0, basis: "at-once" };
  }

  const harder = verdict.cause === "rate-limit";
  const draw = harder ? harderBackoff : backoff;
  const waitMs = draw(rules, run.attempts - 1, run.lastWaitMs ?? 0, random);
  return {
    waitMs: Math.min(Math.round(waitMs), LONGEST_WAIT_MS),
    basis: harder ? "harder-backoff" : "backoff",
  };
}

/** When a waiting delivery expires. While the breaker is closed, each gets its first attempt. */
export function expiresAt(
  run: Pick<Run, "startedAt" | "attempts">,
  rules: RetryRules,
  breakerClosed: boolean,
): number {
  if (rules.maxAgeMs === null || (breakerClosed && run.attempts === 0)) return Infinity;
  return run.startedAt + rules.maxAgeMs;
}

/** Why a waiting delivery may not be sent again, if so. Its rules may have changed meanwhile. */
export function reasonToGiveUp(
  run: Run,
  rules: RetryRules,
  breakerClosed: boolean,
  now: number,
): DeadReason | null {
  if (run.attempts >= rules.maxAttempts) return "exhausted";
  return now > expiresAt(run, rules, breakerClosed) ? "expired" : null;
}
