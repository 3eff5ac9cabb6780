import type { Random, RetryRules } from "./rules.ts";

export interface WaitRange {
  minMs: number;
  maxMs: number;
}

/** The wait before jitter. `failure` counts from 0. */
export function curve(rules: RetryRules, failure: number): number {
  const scheduled = rules.scheduleMs?.[Math.min(failure, rules.scheduleMs.length - 1)];
  return scheduled ?? Math.min(rules.capMs, rules.baseMs * rules.factor ** failure);
}

/** The shortest and longest wait that `backoff` can return for the same arguments. */
export function waitRange(rules: RetryRules, failure: number, previousMs: number): WaitRange {
  return {
    minMs: backoff(rules, failure, previousMs, () => 0),
    maxMs: backoff(rules, failure, previousMs, () => 1),
  };
}

/** The wait after a failure, unrounded. `previousMs` is the wait before it, or 0 if none. */
export function backoff(
  rules: RetryRules,
  failure: number,
  previousMs: number,
  random: Random,
): number {
  const value = curve(rules, failure);
  const between = (min: number, max: number) => min + random() * (max - min);

  switch (rules.jitter) {
    case "none":
      return value;
    case "full":
      return between(0, value);
    case "equal":
      return between(value / 2, value);
    case "proportional":
      return between(value, value * (1 + rules.jitterRatio));
    case "decorrelated":
      return Math.min(rules.capMs, between(rules.baseMs, 3 * Math.max(previousMs, rules.baseMs)));
  }
}

/** The wait two retries further on. Decorrelated jitter depends on each wait, so all are drawn. */
export function harderBackoff(
  rules: RetryRules,
  failure: number,
  previousMs: number,
  random: Random,
): number {
  const first = backoff(rules, failure, previousMs, random);
  const second = backoff(rules, failure + 1, first, random);
  return backoff(rules, failure + 2, second, random);
}
