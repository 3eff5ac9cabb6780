/** A destination's effective settings as the policies read them. Every time is in milliseconds. */
export interface Rules {
  timeoutMs: number;
  retry: RetryRules;
  /** Null when the breaker is turned off. */
  breaker: BreakerRules | null;
  limits: Limits;
}

export const JITTERS = ["none", "full", "equal", "proportional", "decorrelated"] as const;
export type Jitter = (typeof JITTERS)[number];

export interface RetryRules {
  baseMs: number;
  factor: number;
  capMs: number;
  /** When present, replaces the curve that `baseMs`, `factor` and `capMs` describe. */
  scheduleMs: readonly number[] | null;
  jitter: Jitter;
  jitterRatio: number;
  maxAttempts: number;
  maxAgeMs: number | null;
  alsoRetry: readonly number[];
}

export interface BreakerRules {
  failures: number;
  cooldownMs: number;
  maxCooldownMs: number;
  probes: number;
  disableAfterMs: number | null;
}

export interface Limits {
  concurrency: number;
  perSecond: number | null;
}

/** Uniform in [0, 1), like `Math.random`. */
export type Random = () => number;

/** No configured duration is longer, and no delivery is asked to wait longer. */
export const MAX_WAIT_MS = 365 * 24 * 60 * 60 * 1000;
