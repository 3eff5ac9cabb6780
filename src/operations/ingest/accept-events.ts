import { packPayloads } from "../../db/stored-payload.ts";
import type { DeliveryRow, EventRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { type ErrorData, ReknockError } from "../../model/errors.ts";
import type { NewEvent, Receipt } from "../../model/event.ts";
import { newId } from "../../model/ids.ts";
import { runInSteps } from "../../model/steps.ts";
import { isAlertSource, isPortalSource } from "../../model/topics.ts";
import type { Ending } from "../queue/end-deliveries.ts";
import { endDeliveries } from "../queue/end-deliveries.ts";
import type { NewRun } from "../queue/queue.ts";
import { enqueue } from "../queue/queue.ts";
import {
  firstAnswer,
  type KnownKeys,
  keyIdOf,
  loadKeys,
  saveKeys,
  toKeyRow,
} from "./idempotency.ts";
import { attachPayload } from "./large-payloads.ts";
import type { Route } from "./routing.ts";
import { loadRouter, type Router } from "./routing.ts";
import { TenantAdmission } from "./tenant-admission.ts";

/** The events of one request, which are stored all or not at all. */
export type Submission = NewEvent[];
export type Acceptance = Receipt[] | ErrorData | Deferral;

/** The transaction had no room for the submission, which must be submitted again. */
export interface Deferral {
  /** How many deliveries it would create. */
  deliveries: number;
}

/** An event and one destination that it goes to. */
interface Routing {
  event: Pick<EventRow, "id" | "type" | "source" | "size" | "orderingKey">;
  route: Route;
  /** The backfill that sends it, at its own pace. */
  replayId?: string;
}

/** The rows that one submission adds, and its answer. */
interface Plan {
  receipts: Receipt[];
  events: EventRow[];
  routings: Routing[];
  keys: KnownKeys;
  largePayloads: { payloadId: string; eventId: string }[];
}

/** Only a single submission, which cannot be split, may exceed this. */
export const MAX_DELIVERIES_PER_TRANSACTION = 2000;
const MAX_DELIVERIES_PER_SUBMISSION = 100_000;

export function isDeferral(acceptance: Acceptance): acceptance is Deferral {
  return "deliveries" in acceptance;
}

export function acceptEvents(tx: Transaction, submissions: Submission[]): Promise<Acceptance[]> {
  tx.dialect.assertRoom();
  return storeEvents(tx, submissions, { isRateLimited: true });
}

/**
 * Stores events with their deliveries. One submission can be refused without affecting the others.
 * The first is never deferred. Once one is, so are all after it, which keeps their order.
 */
export async function storeEvents(
  tx: Transaction,
  submissions: Submission[],
  { isRateLimited = false } = {},
): Promise<Acceptance[]> {
  const all = submissions.flat();
  const [known, router, tenants] = await Promise.all([
    loadKeys(tx, all),
    loadRouter(tx, all),
    TenantAdmission.load(tx, all),
  ]);

  const plans: Plan[] = [];
  let total = 0;
  const acceptances = submissions.map((submission, index): Acceptance => {
    try {
      tenants.assertNotErasing(submission);
      const deliveries = countDeliveries(submission, known, router);
      total += deliveries;
      if (index > 0 && total > MAX_DELIVERIES_PER_TRANSACTION) return { deliveries };
      const plan = planSubmission(submission, known, router, tx);
      tenants.admit(plan.events, isRateLimited);
      for (const [id, key] of plan.keys) known.set(id, key);
      plans.push(plan);
      return plan.receipts;
    } catch (error) {
      if (!(error instanceof ReknockError)) throw error;
      return { code: error.code, message: error.message, retryAfterMs: error.retryAfterMs };
    }
  });

  const keys = plans.flatMap((plan) => [...plan.keys.values()]);
  const events = plans.flatMap((plan) => plan.events);
  const routings = plans.flatMap((plan) => plan.routings);
  for (const event of events) {
    if (event.deliveries > 0 && event.headers === null) tx.recentEvents.add(event);
  }
  await runInSteps(packPayloads(events));
  await saveKeys(tx, keys);
  await tx.dialect.insert("events", events);
  for (const { payloadId, eventId } of plans.flatMap((plan) => plan.largePayloads)) {
    await attachPayload(tx, payloadId, eventId);
  }
  await createDeliveries(tx, routings);
  await tenants.save();
  for (const { source } of events) tx.effects.accepted[kindOfSource(source)] += 1;
  return acceptances;
}

function kindOfSource(source: string): "api" | "system" | "inbound" {
  if (source === "api") return source;
  return isAlertSource(source) ? "system" : "inbound";
}

/** Creates and queues a delivery for each routing. One to a disabled destination dies at once. */
export async function createDeliveries(tx: Transaction, routings: Routing[]): Promise<string[]> {
  const deliveries: DeliveryRow[] = [];
  const runs: NewRun[] = [];
  const endings: Ending[] = [];

  for (const routing of routings) {
    const delivery = toDeliveryRow(routing, tx.now);
    deliveries.push(delivery);

    const { event, route, replayId = null } = routing;
    const [deliveryId, laneId] = [delivery.id, route.laneId];
    if (route.status === "disabled") {
      endings.push({
        deliveryId,
        outcome: { kind: "dead", reason: "disabled", laneId },
        row: null,
      });
    } else {
      runs.push({ deliveryId, laneId, event, attemptsSoFar: 0, replayId });
    }
  }

  await tx.dialect.insert("deliveries", deliveries);
  await enqueue(tx, runs);
  if (endings.length > 0) await endDeliveries(tx, endings);
  return deliveries.map(({ id }) => id);
}

/** A repeat creates no deliveries, and is not routed: its destination may have been deleted. */
function countDeliveries(events: Submission, known: KnownKeys, router: Router): number {
  let count = 0;
  for (const event of events) {
    if (!known.has(keyIdOf(event) ?? "")) count += router(event).length;
  }
  return count;
}

function planSubmission(
  events: Submission,
  known: KnownKeys,
  router: Router,
  tx: Transaction,
): Plan {
  const plan: Plan = { receipts: [], events: [], routings: [], keys: new Map(), largePayloads: [] };

  for (const event of events) {
    const keyId = keyIdOf(event);
    const first = keyId && (known.get(keyId) ?? plan.keys.get(keyId));
    if (first) {
      plan.receipts.push(firstAnswer(event, first));
      continue;
    }

    const routes = router(event);
    const row = toEventRow(event, routes.length, tx);
    plan.events.push(row);
    plan.receipts.push({ id: row.id, deliveries: row.deliveries });
    for (const route of routes) plan.routings.push({ event: row, route });
    if (plan.routings.length > MAX_DELIVERIES_PER_SUBMISSION) throw tooManyDeliveries();

    if (event.largePayload) {
      plan.largePayloads.push({ payloadId: event.largePayload.id, eventId: row.id });
    }
    if (keyId) plan.keys.set(keyId, toKeyRow(keyId, event, row));
  }
  return plan;
}

function toEventRow(event: NewEvent, deliveries: number, { now, cipher }: Transaction): EventRow {
  return {
    id: newId("evt", now),
    tenant: event.tenant,
    source: event.source,
    type: event.type,
    contentType: event.payload.contentType,
    contentEncoding: event.payload.contentEncoding,
    orderingKey: event.orderingKey,
    idempotencyKey: event.idempotencyKey,
    size: event.largePayload?.size ?? event.payload.bytes.length,
    deliveries,
    createdAt: now,
    isDirect: event.destinationId === null ? 0 : 1,
    query: event.inbound?.query ?? null,
    headers: event.inbound ? cipher.encrypt(event.inbound.headers) : null,
    payload: event.payload.bytes,
  };
}

function toDeliveryRow({ event, route }: Routing, now: number): DeliveryRow {
  return {
    id: newId("dlv", now),
    eventId: event.id,
    eventType: event.type,
    destinationId: route.destinationId,
    tenant: route.tenant,
    apiOnly: isPortalSource(event.source) ? route.apiOnly : 0,
    status: "pending",
    reason: null,
    attemptCount: 0,
    lastStatusCode: null,
    createdAt: now,
    finishedAt: null,
  };
}

function tooManyDeliveries(): ReknockError {
  const limit = MAX_DELIVERIES_PER_SUBMISSION.toLocaleString("en");
  return new ReknockError(
    "too_large",
    `One request may create at most ${limit} deliveries. Send fewer events at a time.`,
  );
}
