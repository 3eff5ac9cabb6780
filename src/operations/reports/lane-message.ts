import type { Transaction } from "../../db/transaction.ts";
import { formatDuration } from "../../model/duration.ts";
import { quote } from "../../model/errors.ts";
import { hasFullStreak, paceOf, unreservedSlots } from "../../policy/admission.ts";
import { badTypes } from "../../policy/failing-types.ts";
import { isNewestFirst } from "../../policy/send-order.ts";
import type { QueueSummary } from "../dispatch/next-due.ts";
import type { LoadedLane } from "../queue/lanes.ts";

/** A delivery that has been due for longer than this is being held back by something. */
const LATE_AFTER_MS = 1000;

/** Only a success clears a bad event type, and none comes if the type is not sent again. */
const BAD_TYPE_SHOWN_MS = 60 * 60 * 1000;

/** Says in plain words what a lane is doing, and what holds its deliveries back. */
export async function describeLane(
  tx: Transaction,
  lane: LoadedLane,
  queue: QueueSummary,
  trouble: string | undefined,
): Promise<string> {
  if (lane.status === "paused") return "Paused. Deliveries wait, and none expires.";
  if (lane.status === "disabled") {
    const cause = await lastCauseOfDisabling(tx, lane.id);
    return `Disabled. ${cause} New events become dead letters until it is resumed.`;
  }

  const stopped = describeStop(lane, tx.now);
  if (stopped) return stopped;

  const troubles = [
    describeFailures(lane),
    describeDelay(lane, queue, tx.now),
    describeBadTypes(lane, tx.now),
  ];
  return troubles.filter((it) => it !== null).join(" ") || describeFlow(lane, queue, trouble);
}

function describeStop({ state, rules }: LoadedLane, now: number): string | null {
  const { breaker, heldUntil } = state;
  if (breaker.state !== "closed") {
    return (
      `The breaker opened ${formatDuration(now - breaker.since)} ago, after ` +
      `${rules.breaker?.failures} requests in a row failed. Only probes are sent, and the ` +
      "rest wait without using up attempts."
    );
  }
  if (heldUntil > now) {
    return `The receiver's Retry-After holds all requests for ${formatDuration(heldUntil - now)} more.`;
  }
  if (!hasFullStreak(state, rules)) return null;
  return (
    `The last ${breaker.streak} requests failed. The rest wait for a request to succeed, ` +
    "and the breaker opens if none does."
  );
}

function describeFailures({ state, rules }: LoadedLane): string | null {
  const streak = state.breaker.state === "closed" ? state.breaker.streak : 0;
  if (!rules.breaker || streak === 0) return null;

  const requests = streak === 1 ? "request" : `${streak} requests`;
  return `The last ${requests} failed. The breaker opens at ${rules.breaker.failures} in a row.`;
}

function describeDelay(lane: LoadedLane, queue: QueueSummary, now: number): string | null {
  const lateMs = now - Math.min(queue.firstNew ?? Infinity, queue.firstRetry ?? Infinity);
  if (lateMs <= LATE_AFTER_MS) return null;

  const delay = `Deliveries have been due for ${formatDuration(lateMs)}`;
  const order = isNewestFirst(lane.state.order)
    ? " The oldest keep failing, so the newest go first."
    : "";
  return `${delay}: ${causeOfDelay(lane, queue.inFlight, now)}.${order}`;
}

function causeOfDelay({ state, rules }: LoadedLane, inFlight: number, now: number): string {
  const { concurrency, perSecond } = rules.limits;
  if (inFlight >= concurrency) return `the limit of ${concurrency} requests at once is reached`;
  if (inFlight > 0 && unreservedSlots(state, rules, inFlight, now) <= 0) {
    return `the receiver has yet to answer the ${inFlight} in flight, and no more go until it does`;
  }

  const pace = paceOf(state, rules, now);
  if (pace !== null && pace < (perSecond ?? Infinity)) {
    return (
      `the pace is ${Number(pace.toPrecision(3))} a second after failures or refusals, ` +
      "and rises by itself unless more come"
    );
  }
  if (perSecond !== null) return `the rate limit is ${perSecond} a second`;
  return "the destination allows more, but the workers are busy or none is running";
}

function describeBadTypes({ state }: LoadedLane, now: number): string | null {
  const recent = state.failingTypes.filter((it) => now - it.lastFailedAt < BAD_TYPE_SHOWN_MS);
  const types = badTypes(recent);
  if (types.length === 0) return null;
  return `Events of type ${types.map(quote).join(", ")} keep failing, while others are delivered.`;
}

/** `trouble` covers the failures that hold nothing back, such as rejections. */
function describeFlow({ state }: LoadedLane, queue: QueueSummary, trouble?: string): string {
  if (state.lastSuccessAt === null) return trouble ?? "Nothing has been delivered yet.";
  if (!state.proven) return "The last request failed.";
  if (trouble) return trouble;
  if (queue.firstRetry === null) return "Deliveries go out as they come.";
  return "New deliveries go out as they come. Some that failed are waiting to be retried.";
}

async function lastCauseOfDisabling({ db }: Transaction, laneId: number): Promise<string> {
  const row = await db
    .selectFrom("transitions")
    .select("message")
    .where("laneId", "=", laneId)
    .where("type", "=", "disabled")
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  return row?.message ?? "";
}
