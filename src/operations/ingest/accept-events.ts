import { encodeChannels } from "../../db/channels.ts";
import type { EventRow } from "../../db/rows/events.ts";
import { packPayloads } from "../../db/stored-payload.ts";
import type { Transaction } from "../../db/transaction.ts";
import { isAlertSource } from "../../model/built-in-sources.ts";
import { type ErrorData, ReknockError } from "../../model/errors.ts";
import type { NewEvent, Receipt } from "../../model/event.ts";
import { newId } from "../../model/ids.ts";
import { runInSteps } from "../../model/steps.ts";
import { createDeliveries, type Routing } from "./create-deliveries.ts";
import { applyFilters, hasFilter } from "./filters.ts";
import {
  firstAnswer,
  type KnownKeys,
  keyIdOf,
  loadKeys,
  saveKeys,
  toKeyRow,
} from "./idempotency.ts";
import { attachPayload } from "./large-payloads.ts";
import { loadRouter, type Router } from "./routing.ts";
import { SourceAdmission } from "./source-admission.ts";
import { TenantAdmission } from "./tenant-admission.ts";

/** The events of one request, which are stored all or not at all. */
export type Submission = NewEvent[];
export type Acceptance = Receipt[] | ErrorData | Deferral;

/** The transaction had no room for the submission, which must be submitted again. */
export interface Deferral {
  /** How many deliveries it would create. */
  deliveries: number;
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
  const [known, router, tenants, sources] = await Promise.all([
    loadKeys(tx, all),
    loadRouter(tx, all),
    TenantAdmission.load(tx, all),
    SourceAdmission.load(tx, all),
  ]);

  const plans: Plan[] = [];
  let total = 0;

  async function accept(submission: Submission, isFirst: boolean): Promise<Acceptance> {
    tenants.assertNotErasing(submission);
    const deliveries = countDeliveries(submission, known, router);
    total += deliveries;
    if (!isFirst && total > MAX_DELIVERIES_PER_TRANSACTION) return { deliveries };
    if (deliveries > MAX_DELIVERIES_PER_SUBMISSION) throw tooManyDeliveries();

    const plan = await planSubmission(submission, known, router, tx);
    // A provider's request is one event. Its repeat adds none, and so is never refused.
    if (submission[0] && plan.events.length > 0) sources.admit(submission[0]);
    tenants.admit(plan.events, isRateLimited);
    for (const [id, key] of plan.keys) known.set(id, key);
    plans.push(plan);
    return plan.receipts;
  }

  const acceptances: Acceptance[] = [];
  for (const submission of submissions) {
    acceptances.push(await accept(submission, acceptances.length === 0).catch(toRefusal));
  }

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
  await sources.save();
  for (const { source } of events) tx.effects.accepted[kindOfSource(source)] += 1;
  return acceptances;
}

function toRefusal(error: unknown): ErrorData {
  if (!(error instanceof ReknockError)) throw error;
  return { code: error.code, message: error.message, retryAfterMs: error.retryAfterMs };
}

function kindOfSource(source: string): "api" | "system" | "inbound" {
  if (source === "api") return source;
  return isAlertSource(source) ? "system" : "inbound";
}

/**
 * A delivery that a filter will leave out counts too, since a filter may cost as much. A repeat
 * creates no deliveries, and is not routed: its destination may have been deleted.
 */
function countDeliveries(events: Submission, known: KnownKeys, router: Router): number {
  let count = 0;
  for (const event of events) {
    if (!known.has(keyIdOf(event) ?? "")) count += router(event).length;
  }
  return count;
}

async function planSubmission(
  events: Submission,
  known: KnownKeys,
  router: Router,
  tx: Transaction,
): Promise<Plan> {
  const plan: Plan = { receipts: [], events: [], routings: [], keys: new Map(), largePayloads: [] };

  for (const event of events) {
    const keyId = keyIdOf(event);
    const first = keyId && (known.get(keyId) ?? plan.keys.get(keyId));
    if (first) {
      plan.receipts.push(firstAnswer(event, first));
      continue;
    }

    const row = toEventRow(event, tx);
    const subscribed = router(event);
    const routes = subscribed.some(hasFilter)
      ? await applyFilters({ ...row, headers: event.inbound?.headers }, subscribed)
      : subscribed;
    row.deliveries = routes.length;
    plan.events.push(row);
    plan.receipts.push({ id: row.id, deliveries: row.deliveries });
    for (const route of routes) plan.routings.push({ event: row, route });

    if (event.largePayload) {
      plan.largePayloads.push({ payloadId: event.largePayload.id, eventId: row.id });
    }
    if (keyId) plan.keys.set(keyId, toKeyRow(keyId, event, row));
  }
  return plan;
}

function toEventRow(event: NewEvent, { now, cipher }: Transaction): EventRow {
  return {
    id: newId("evt", now),
    tenant: event.tenant,
    source: event.source,
    type: event.type,
    contentType: event.payload.contentType,
    contentEncoding: event.payload.contentEncoding,
    orderingKey: event.orderingKey,
    idempotencyKey: event.idempotencyKey,
    channels: encodeChannels(event.channels),
    trace: event.trace ?? null,
    size: event.largePayload?.size ?? event.payload.bytes.length,
    deliveries: 0,
    createdAt: now,
    isDirect: event.destinationId === null ? 0 : 1,
    query: event.inbound?.query ?? null,
    headers: event.inbound ? cipher.encrypt(event.inbound.headers) : null,
    payloadExpiresAt: event.payloadRetentionMs ? now + Math.ceil(event.payloadRetentionMs) : null,
    payload: event.payload.bytes,
  };
}

function tooManyDeliveries(): ReknockError {
  const limit = MAX_DELIVERIES_PER_SUBMISSION.toLocaleString("en");
  return new ReknockError(
    "too_large",
    `One request may create at most ${limit} deliveries. Send fewer events at a time.`,
  );
}
