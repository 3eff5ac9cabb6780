import type { ErrorKind } from "./classification.ts";

// What a lane's recent attempts say of its destination. The scheduler never reads this: unlike the
// breaker, it counts every failure, whoever is at fault and whether or not it is retried.

export const HEALTH_STATES = ["healthy", "degraded", "failing"] as const;
export type HealthState = (typeof HEALTH_STATES)[number];

/** This many failed attempts in a row make a destination `failing`. */
const FAILING_STREAK = 3;
/** A delivery that has been due for this long makes its destination `degraded`. */
export const OVERDUE_MS = 60_000;
/** So does a request with no answer for this long, unless the receiver is known to be slow. */
export const MIN_STALL_MS = 5000;
export const RECENT_MINUTES = 5;

const MINUTE_MS = 60_000;
export const RECENT_MS = RECENT_MINUTES * MINUTE_MS;
const DEGRADED_FAILURE_SHARE = 0.1;
/** The share of `stallMs` that is left after a quick success. */
const STALL_DECAY = 0.9;

export interface Failure {
  at: number;
  statusCode: number | null;
  errorKind: ErrorKind | null;
  message: string;
}

/** The failed attempts since the last success. */
export interface Streak {
  count: number;
  since: number;
  /** When `count` reached `FAILING_STREAK`. */
  failingAt?: number;
}

/** Stored as JSON. Every field is optional, so that a lane which has never failed stays small. */
export interface HealthRecord {
  /** Minutes since the epoch. The two lists count attempts in this minute and those before it. */
  minute?: number;
  successes?: number[];
  failures?: number[];
  lastSuccessAt?: number;
  /** Replaces `MIN_STALL_MS` for a receiver whose successes are slow. */
  stallMs?: number;
  streak?: Streak;
  lastFailure?: Failure;
  lastDeathAt?: number;
  /** The first failure or death after a healthy period. */
  troubledSince?: number;
}

// The `record…` functions change the record in place, because they run for every attempt.

export function recordSuccess(record: HealthRecord, durationMs: number, now: number): void {
  countAttempt(record, "successes", now);
  record.lastSuccessAt = now;
  record.streak = undefined;

  const stallMs = Math.round(Math.max(2 * durationMs, (record.stallMs ?? 0) * STALL_DECAY));
  record.stallMs = stallMs > MIN_STALL_MS ? stallMs : undefined;
}

/** An attempt `isOvertaken` if one that started later has succeeded. It then joins no streak. */
export function recordFailure(
  record: HealthRecord,
  failure: Failure,
  { startedAt, isOvertaken }: { startedAt: number; isOvertaken: boolean },
): void {
  const since = Math.max(startedAt, record.lastSuccessAt ?? 0);
  beginTrouble(record, since, failure.at);
  countAttempt(record, "failures", failure.at);
  record.lastFailure = failure;
  if (isOvertaken) return;

  record.streak ??= { count: 0, since };
  record.streak.count += 1;
  if (record.streak.count === FAILING_STREAK) record.streak.failingAt = failure.at;
}

export function recordDeath(record: HealthRecord, now: number): void {
  beginTrouble(record, now, now);
  record.lastDeathAt = now;
}

/** When the streak that makes the destination `failing` began, or null. */
export function failingSince({ streak }: HealthRecord): number | null {
  return streak?.failingAt === undefined ? null : streak.since;
}

/** Until when the record makes its destination `degraded`, if no more attempts are made. */
export function degradedUntil(record: HealthRecord): number {
  const { lastDeathAt, lastFailure } = record;
  return Math.max(
    lastDeathAt === undefined ? 0 : lastDeathAt + RECENT_MS,
    lastFailure && isTimingOut(record) ? lastFailure.at + RECENT_MS : 0,
    manyFailuresUntil(record),
  );
}

/** One timeout with no success after it counts, or a hanging receiver would be healthy by turns. */
export function isTimingOut({ streak, lastFailure }: HealthRecord): boolean {
  return streak !== undefined && lastFailure?.errorKind === "timeout";
}

export function recentAttempts(record: HealthRecord, now: number) {
  const { minute = 0, successes = [], failures = [] } = record;
  const kept = Math.max(0, RECENT_MINUTES - Math.max(0, minuteOf(now) - minute));
  const sum = (counts: number[]) => counts.slice(0, kept).reduce((a, b) => a + b, 0);

  const failed = sum(failures);
  const total = failed + sum(successes);
  return { failed, total, areManyFailed: failed > 0 && failed / total >= DEGRADED_FAILURE_SHARE };
}

function manyFailuresUntil(record: HealthRecord): number {
  if (!record.failures) return 0;

  const start = (record.minute ?? 0) * MINUTE_MS;
  let until = start;
  while (recentAttempts(record, until).areManyFailed) until += MINUTE_MS;
  return until === start ? 0 : until;
}

function beginTrouble(record: HealthRecord, since: number, now: number): void {
  if (!record.streak && degradedUntil(record) <= now) record.troubledSince = since;
}

function countAttempt(record: HealthRecord, outcome: "successes" | "failures", now: number): void {
  const passed = minuteOf(now) - (record.minute ?? 0);
  if (passed > 0) {
    record.minute = minuteOf(now);
    record.successes = afterMinutes(record.successes, passed);
    record.failures = afterMinutes(record.failures, passed);
  }
  const counts = record[outcome] ?? [];
  counts[0] = (counts[0] ?? 0) + 1;
  record[outcome] = counts;
}

function afterMinutes(counts: number[] | undefined, passed: number): number[] | undefined {
  const kept = counts?.slice(0, Math.max(0, RECENT_MINUTES - passed));
  return kept?.some((count) => count > 0) ? [...Array(passed).fill(0), ...kept] : undefined;
}

function minuteOf(time: number): number {
  return Math.floor(time / MINUTE_MS);
}
