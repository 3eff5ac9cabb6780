import type { Transaction } from "../../db/transaction.ts";
import type { Destination } from "../../model/destination.ts";
import { formatDuration } from "../../model/duration.ts";
import type { HealthRecord } from "../../policy/health.ts";
import {
  isTimingOut,
  OVERDUE_MS,
  RECENT_MINUTES,
  RECENT_MS,
  recentAttempts,
} from "../../policy/health.ts";
import { readStalledSince } from "../destinations/health.ts";
import type { QueueSummary } from "../dispatch/next-due.ts";
import { decodeHealth } from "../queue/lane-health.ts";
import type { LoadedLane } from "../queue/lanes.ts";

export interface Trouble {
  since: number;
  /** One or two sentences. */
  cause: string;
}

/** Since when and why a destination is failing or degraded. Null if it is healthy. */
export async function findTrouble(
  tx: Transaction,
  lane: LoadedLane,
  queue: QueueSummary,
  { state, failingSince }: Destination["health"],
): Promise<Trouble | null> {
  if (state === "healthy") return null;

  const { now } = tx;
  const record = decodeHealth(lane.stored.health);
  if (failingSince !== null) {
    return { since: Date.parse(failingSince), cause: describeStreak(lane, record) };
  }
  if (lane.status === "disabled") {
    return { since: lane.stored.statusSince, cause: "Nothing is being delivered." };
  }

  const troubles = [
    stall(await readStalledSince(tx, lane.id), now),
    recentFailures(record, now),
    overdue(lane, queue, now),
  ].filter((trouble) => trouble !== null);
  const [first] = troubles;
  return first ? { ...first, since: Math.min(...troubles.map(({ since }) => since)) } : null;
}

/** Where the breaker is counting the failures, the lane's `message` gives their number. */
function describeStreak({ state: { breaker } }: LoadedLane, record: HealthRecord): string {
  if (breaker.state !== "closed" || breaker.streak > 0) {
    return record.lastFailure?.message ?? "Requests keep failing.";
  }
  const count = (record.streak?.count ?? 0).toLocaleString("en");
  return withLastFailure(`The last ${count} attempts failed.`, record);
}

function stall(since: number | null, now: number): Trouble | null {
  if (since === null) return null;
  return { since, cause: `A request has had no answer for ${formatDuration(now - since)}.` };
}

function recentFailures(record: HealthRecord, now: number): Trouble | null {
  const { troubledSince: since = now, lastDeathAt = 0, lastFailure } = record;
  const { failed, total, areManyFailed } = recentAttempts(record, now);
  const recently = `in the last ${RECENT_MINUTES} minutes`;
  const hasRecentFailure = lastFailure !== undefined && now - lastFailure.at < RECENT_MS;

  if (areManyFailed || (hasRecentFailure && isTimingOut(record))) {
    const attempts = `${total.toLocaleString("en")} ${total === 1 ? "attempt" : "attempts"}`;
    const what =
      failed > 0
        ? `${failed.toLocaleString("en")} of ${attempts} failed ${recently}.`
        : "The last attempt failed.";
    return { since, cause: withLastFailure(what, record) };
  }
  if (now - lastDeathAt >= RECENT_MS) return null;

  const what = `A delivery became a dead letter ${recently}.`;
  return { since, cause: hasRecentFailure ? withLastFailure(what, record) : what };
}

function overdue(lane: LoadedLane, queue: QueueSummary, now: number): Trouble | null {
  const firstDueAt = Math.min(queue.firstNew ?? Infinity, queue.firstRetry ?? Infinity);
  const since = Math.max(firstDueAt, lane.stored.statusSince);
  if (lane.status !== "active" || now - since < OVERDUE_MS) return null;
  return { since, cause: "Deliveries are overdue." };
}

function withLastFailure(sentence: string, { lastFailure }: HealthRecord): string {
  return lastFailure ? `${sentence} ${lastFailure.message}` : sentence;
}
