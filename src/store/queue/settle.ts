import type { DeliveryStatus, Exchange } from "../../model/delivery.ts";
import { type Ending, explain } from "../../model/explanation.ts";
import { decide } from "../../policy/decision.ts";
import { type Lane, observe } from "../../policy/lane.ts";
import { judge, type Outcome, type Verdict } from "../../policy/verdict.ts";
import { noteDeadLetters } from "../alerts/happenings.ts";
import type { Settled } from "../news.ts";
import type { Session } from "../session.ts";
import type { AttemptRow, QueueRow } from "../tables.ts";
import { hastenRetries, moveLane } from "./breaker-changes.ts";
import { dequeue } from "./finish.ts";
import { disable, type WorkingLane } from "./lanes.ts";
import { runOf } from "./rows.ts";

/** An attempt to put on record. Its row is leased and its lane is locked. */
export interface Settlement {
  lane: WorkingLane;
  row: QueueRow;
  epoch: number;
  exchange: Exchange;
}

interface Resolution extends Settlement {
  ending: Ending;
  decision: string;
}

/** Records attempts, folds them into their lanes, and finishes or reschedules each delivery. */
export async function settle(session: Session, settlements: Settlement[]): Promise<void> {
  const { dialect, now } = session;
  const before = new Map(settlements.map(({ lane }): [WorkingLane, Lane] => [lane, lane.state]));
  const resolutions = settlements.map((settlement) => resolve(settlement, now));

  const deliveries = resolutions.map((resolution) => toDeliveryChange(resolution, now));
  const retries = resolutions.flatMap((resolution) => toRetry(resolution, now) ?? []);
  const finished = resolutions.flatMap(({ ending, row }) => (ending.kind === "retry" ? [] : [row]));
  await dialect.insert("attempts", resolutions.map(toAttemptRow));
  await dialect.update("deliveries", "id", deliveries);
  await dialect.update("queue", "deliveryId", retries);
  await dequeue(session, finished);
  await noteDeadLetters(
    session,
    resolutions.flatMap(({ lane, ending }) =>
      ending.kind === "dead" ? [{ laneId: lane.id, reason: ending.reason }] : [],
    ),
  );

  for (const [lane, state] of before) {
    const recovered = state.breaker.state !== "closed" && lane.state.breaker.state === "closed";
    if (recovered) await hastenRetries(session, lane.id, state);
  }
  session.news.attempts = resolutions.map(toSettled);
}

function resolve(settlement: Settlement, now: number): Resolution {
  const { lane, row, epoch, exchange } = settlement;
  const { rules } = lane;

  const verdict = judge(toOutcome(exchange, row), rules.retry.alsoRetry, now);
  const result = { verdict, epoch, firstFailedAt: row.firstFailedAt };
  moveLane(lane, observe(lane.state, result, rules, now), now);
  if (verdict.kind === "dead" && verdict.reason === "gone") {
    disable(lane, "The receiver answered 410 Gone.");
  }

  const ending = chooseEnding(settlement, verdict, now);
  const decision = explain(exchange, verdict, ending, runOf(row), rules.retry);
  return { ...settlement, ending, decision };
}

function toOutcome(exchange: Exchange, row: QueueRow): Outcome {
  if (exchange.kind === "response") return exchange;

  // Twice in a row is no accident of timing, and must not become a loop.
  const staleSocket = exchange.staleSocket && row.lastWaitMs !== 0;
  return { kind: "error", error: exchange.error.kind, staleSocket };
}

function chooseEnding({ lane, row }: Settlement, verdict: Verdict, now: number): Ending {
  if (row.cancelled) return { kind: "cancelled" };

  const decision = decide(verdict, runOf(row), lane.rules.retry, now, Math.random);
  const isCutShort = decision.kind === "retry" && lane.status === "disabled";
  return isCutShort ? { kind: "dead", reason: "disabled" } : decision;
}

function toAttemptRow({ row, exchange, decision }: Resolution): AttemptRow {
  const response = exchange.kind === "response" ? exchange : null;
  const error = exchange.kind === "error" ? exchange.error : null;
  return {
    deliveryId: row.deliveryId,
    number: row.attempts,
    startedAt: row.leasedAt ?? 0,
    durationMs: exchange.durationMs,
    statusCode: response?.statusCode ?? null,
    errorKind: error?.kind ?? null,
    errorMessage: error && storable(error.message),
    responseHeaders: response?.excerpt.headers ?? null,
    responseBody: response && storable(response.excerpt.body),
    decision: storable(decision),
  };
}

/** PostgreSQL's text holds neither NUL nor half a surrogate pair, and a receiver can send both. */
function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}

function toDeliveryChange({ row, exchange, ending }: Resolution, now: number) {
  return {
    id: row.deliveryId,
    status: statusOf(ending),
    reason: ending.kind === "dead" ? ending.reason : null,
    attemptCount: row.attempts,
    lastStatusCode: exchange.kind === "response" ? exchange.statusCode : null,
    finishedAt: ending.kind === "retry" ? null : now,
  };
}

function toRetry({ row, ending }: Resolution, now: number): Partial<QueueRow> | null {
  if (ending.kind !== "retry") return null;

  const dueAt = now + ending.waitMs;
  return {
    deliveryId: row.deliveryId,
    stage: "retry",
    dueAt,
    lastWaitMs: ending.waitMs,
    notBefore: ending.basis === "retry-after" ? dueAt : 0,
    // A retry at once means that the receiver was never heard from.
    firstFailedAt: row.firstFailedAt ?? (ending.basis === "at-once" ? null : now),
    leaseToken: null,
  };
}

function toSettled({ lane, row, exchange, ending, decision }: Resolution): Settled {
  return {
    laneId: lane.id,
    deliveryId: row.deliveryId,
    eventId: row.eventId,
    destinationId: lane.destination?.id,
    attempt: row.attempts,
    answer: exchange.kind === "response" ? exchange.statusCode : exchange.error.kind,
    durationMs: exchange.durationMs,
    status: statusOf(ending),
    decision,
  };
}

function statusOf(ending: Ending): DeliveryStatus {
  return ending.kind === "retry" ? "pending" : ending.kind;
}
