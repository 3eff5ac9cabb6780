import { type WaitRange, waitRange } from "./backoff.ts";
import type { Classification } from "./classification.ts";
import { decide, type Run } from "./decision.ts";
import type { RetryRules } from "./rules.ts";

/** A delivery whose every attempt fails at once, with each wait at the same point of its range. */
export interface Course {
  /** When each attempt starts, from the first at 0. */
  attemptsAtMs: number[];
  endedBy: "attempts" | "age";
}

export interface TimetableRow {
  attempt: number;
  /** The wait before it; null for the first. */
  wait: WaitRange | null;
  earliestMs: number;
  /** Null where such a delivery has expired by then. */
  typicalMs: number | null;
  latestMs: number;
}

export interface Timetable {
  /** One for each attempt that can happen. */
  rows: TimetableRow[];
  shortest: Course;
  /** Each wait in the middle of its range. */
  typical: Course;
  longest: Course;
}

const FAILURE: Classification = { kind: "retry", cause: "failure", retryAfterMs: null, holdMs: 0 };

/** When a retry policy makes its attempts, and what ends them. */
export function timetable(rules: RetryRules): Timetable {
  const shortest = simulateFailures(rules, 0);
  const typical = simulateFailures(rules, 0.5);

  let longestWaitMs = 0;
  let latestMs = 0;
  const rows = shortest.attemptsAtMs.map((earliestMs, index) => {
    const wait = index === 0 ? null : waitRange(rules, index - 1, longestWaitMs);
    longestWaitMs = wait?.maxMs ?? 0;
    latestMs = Math.min(latestMs + Math.round(longestWaitMs), rules.maxAgeMs ?? Infinity);

    const typicalMs = typical.attemptsAtMs[index] ?? null;
    return { attempt: index + 1, wait, earliestMs, typicalMs, latestMs };
  });

  return { rows, shortest, typical, longest: simulateFailures(rules, 1) };
}

function simulateFailures(rules: RetryRules, draw: number): Course {
  const attemptsAtMs: number[] = [];
  let now = 0;
  let lastWaitMs: Run["lastWaitMs"] = null;

  for (;;) {
    attemptsAtMs.push(now);
    const run: Run = { startedAt: 0, attempts: attemptsAtMs.length, lastWaitMs };
    const decision = decide(FAILURE, run, rules, now, () => draw);
    if (decision.kind !== "retry") {
      return { attemptsAtMs, endedBy: run.attempts >= rules.maxAttempts ? "attempts" : "age" };
    }
    lastWaitMs = decision.waitMs;
    now += lastWaitMs;
  }
}
