import type { AttemptRow, DeliveryRow, QueueRow } from "../../db/rows/deliveries.ts";
import type { RecordedAttempt, Transaction } from "../../db/transaction.ts";
import { explain } from "../../model/explanation.ts";
import { UNKNOWN_REQUEST } from "../../model/request-record.ts";
import type { Classification, HttpResult } from "../../policy/classification.ts";
import { classify, endsBeforeRequest } from "../../policy/classification.ts";
import type { Decision } from "../../policy/decision.ts";
import { decide } from "../../policy/decision.ts";
import type { Observation } from "../../policy/lane.ts";
import { observe } from "../../policy/lane.ts";
import { retryRankAfter } from "../../policy/send-order.ts";
import { endBackoffs } from "../queue/backlog-updates.ts";
import type { Ending } from "../queue/end-deliveries.ts";
import { endDeliveries } from "../queue/end-deliveries.ts";
import { noteAttempt, noteDeath } from "../queue/lane-health.ts";
import type { LoadedLane } from "../queue/lanes.ts";
import { disable, setLaneState } from "../queue/lanes.ts";
import { runOf } from "../queue/queue.ts";
import type { Lease } from "./leases.ts";
import { isOutdated } from "./outdated-results.ts";
import { markStaleToken } from "./stale-tokens.ts";

export interface FinishedAttempt {
  lane: LoadedLane;
  row: QueueRow;
  /** Null if the lease has expired. Such an attempt tells the lane nothing. */
  lease: Lease | null;
  result: HttpResult;
}

/** How an outdated result counts: it tells the lane nothing, and its delivery is retried at once. */
const INCONCLUSIVE: Classification = {
  kind: "retry",
  cause: "interrupted",
  retryAfterMs: null,
  holdMs: 0,
};

/**
 * Writes each result to the attempt history, updates its lane's breaker and pace, and either ends
 * the delivery or schedules its retry. The rows must be leased, and their lanes locked.
 */
export async function recordAttempts(tx: Transaction, attempts: FinishedAttempt[]): Promise<void> {
  const statesBefore = new Map(attempts.map(({ lane }) => [lane, lane.state]));
  const history: AttemptRow[] = [];
  const endings: Ending[] = [];
  const retriedDeliveries: Partial<DeliveryRow>[] = [];
  const retriedRows: Partial<QueueRow>[] = [];

  for (const { lane, row, lease, result } of attempts) {
    if (lane.destination?.target.auth) await markStaleToken(tx, row, result);
    const { retry } = lane.rules;
    const actual = classify(limitStaleSocketRetries(result, row), retry.alsoRetry, tx.now);
    const outdated = lease !== null && isOutdated(result, lease.settings, lane);
    const forLane = outdated ? INCONCLUSIVE : actual;
    const observation = lease && toObservation(forLane, row, lease);
    if (observation) updateLane(lane, observation, tx.now);

    const classification = actual.kind === "succeeded" ? actual : forLane;
    const decision = decideDelivery(tx, lane, row, classification);
    if (!outdated || actual.kind === "succeeded") noteAttempt(lane, row, result, actual, tx.now);
    if (decision.kind === "dead") noteDeath(lane, tx.now);
    const explanation = explain(result, classification, decision, runOf(row), retry);
    const attempt = toAttemptRow(
      row,
      result,
      outdated ? `${explanation} The destination was changed during this request.` : explanation,
    );
    const isPlainSuccess = decision.kind === "succeeded" && !outdated;
    history.push(isPlainSuccess ? { ...attempt, decision: "" } : attempt);
    tx.effects.attempts.push(toRecordedAttempt(attempt, lane, row, decision));

    const lastAttempt = { attemptCount: row.attempts, lastStatusCode: attempt.statusCode };
    if (decision.kind === "retry") {
      retriedDeliveries.push({ id: row.deliveryId, ...lastAttempt });
      const retryRank = observation
        ? retryRankAfter(lane.state, observation, runOf(row).attempts, tx.now)
        : row.retryRank;
      retriedRows.push({ ...toRetry(row, decision, tx.now), retryRank });
    } else {
      const outcome = decision.kind === "dead" ? { ...decision, laneId: lane.id } : decision;
      endings.push({ deliveryId: row.deliveryId, outcome, row, lastAttempt });
    }
  }

  await tx.dialect.insert("attempts", history);
  await tx.dialect.update("deliveries", "id", retriedDeliveries);
  await tx.dialect.update("deliveryQueue", "deliveryId", retriedRows);
  await endDeliveries(tx, endings);

  // When an outage ends, the deliveries that failed during it need not finish their backoff.
  for (const [lane, before] of statesBefore) {
    const hasRecovered = before.breaker.state !== "closed" && lane.state.breaker.state === "closed";
    if (hasRecovered) await endBackoffs(tx, lane.id, before.lastSuccessAt);
  }
}

/** A stale socket is retried at once, but only once in a row, so that it cannot become a loop. */
function limitStaleSocketRetries(result: HttpResult, row: QueueRow): HttpResult {
  const wasRetriedAtOnce = row.lastWaitMs === 0;
  return result.kind === "error" && wasRetriedAtOnce ? { ...result, staleSocket: false } : result;
}

function toObservation(classification: Classification, row: QueueRow, lease: Lease): Observation {
  return {
    classification,
    epoch: lease.epoch,
    startedAt: row.leasedAt ?? 0,
    eventType: lease.eventType,
    queuedAt: row.runStartedAt,
    isOldest: lease.isOldest,
    firstFailedAt: row.firstFailedAt,
  };
}

function updateLane(lane: LoadedLane, observation: Observation, now: number): void {
  setLaneState(lane, observe(lane.state, observation, lane.rules, now), now);

  const { classification } = observation;
  if (classification.kind === "dead" && classification.reason === "gone") {
    disable(lane, "The receiver answered 410 Gone.");
  }
}

/** The retry policy decides, unless the delivery was cancelled or its destination disabled. */
function decideDelivery(
  { now, random }: Transaction,
  lane: LoadedLane,
  row: QueueRow,
  classification: Classification,
): Decision {
  if (row.cancelled) return { kind: "cancelled" };

  const decision = decide(classification, runOf(row), lane.rules.retry, now, random);
  const cannotRetry = decision.kind === "retry" && lane.status === "disabled";
  return cannotRetry ? { kind: "dead", reason: "disabled" } : decision;
}

function toAttemptRow(row: QueueRow, result: HttpResult, explanation: string): AttemptRow {
  const response = result.kind === "response" ? result : null;
  const failure = result.kind === "error" ? result : null;
  const madeNoRequest = endsBeforeRequest(failure?.error);

  return {
    deliveryId: row.deliveryId,
    number: row.attempts,
    startedAt: row.leasedAt ?? 0,
    durationMs: result.durationMs,
    statusCode: response?.statusCode ?? null,
    errorKind: failure?.error ?? null,
    errorMessage: failure && toStorableText(failure.message),
    responseHeaders: response?.headersJson ?? null,
    responseBody: response && toStorableText(response.body),
    responseTruncated: response?.truncated ?? null,
    decision: toStorableText(explanation),
    request: madeNoRequest ? null : (result.request ?? UNKNOWN_REQUEST),
  };
}

/** PostgreSQL cannot store NUL or half a surrogate pair in text, and a receiver can send both. */
function toStorableText(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}

function toRetry(
  row: QueueRow,
  { waitMs, basis }: Extract<Decision, { kind: "retry" }>,
  now: number,
): Partial<QueueRow> {
  return {
    deliveryId: row.deliveryId,
    stage: "retry",
    dueAt: now + waitMs,
    lastWaitMs: waitMs,
    // No claim and no manual retry can start the delivery before the end of its `Retry-After`.
    notBefore: basis === "retry-after" ? now + waitMs : 0,
    // An immediate retry follows a request that the receiver may not have seen: it is no failure.
    firstFailedAt: row.firstFailedAt ?? (basis === "at-once" ? null : now),
    leaseToken: null,
  };
}

function toRecordedAttempt(
  attempt: AttemptRow,
  lane: LoadedLane,
  row: QueueRow,
  decision: Decision,
): RecordedAttempt {
  return {
    deliveryId: attempt.deliveryId,
    number: attempt.number,
    durationMs: attempt.durationMs,
    statusCode: attempt.statusCode,
    errorKind: attempt.errorKind,
    decision: attempt.decision,
    laneId: lane.id,
    eventId: row.eventId,
    destinationId: lane.destination?.id,
    status: decision.kind === "retry" ? "pending" : decision.kind,
  };
}
