import { type Refusal, ReknockError } from "../../model/errors.ts";
import type { NewEvent, Receipt } from "../../model/event.ts";
import { newId } from "../../model/ids.ts";
import type { Session } from "../session.ts";
import type { EventRow } from "../tables.ts";
import { createDeliveries, type Routing } from "./enqueue.ts";
import {
  firstAnswer,
  type KnownKeys,
  keyIdOf,
  loadKeys,
  saveKeys,
  toKeyRow,
} from "./idempotency.ts";
import { loadRouter, type Router } from "./router.ts";

/** The events of one request, which are stored all or not at all. */
export type Submission = NewEvent[];
export type Acceptance = Receipt[] | Refusal;

interface Plan {
  receipts: Receipt[];
  events: EventRow[];
  routings: Routing[];
  keys: KnownKeys;
}

const MOST_DELIVERIES_PER_SUBMISSION = 100_000;

export function acceptEvents(session: Session, submissions: Submission[]): Promise<Acceptance[]> {
  session.dialect.assertRoom();
  return storeEvents(session, submissions);
}

/** Stores events with their deliveries. A submission that is refused leaves the others unharmed. */
export async function storeEvents(
  session: Session,
  submissions: Submission[],
): Promise<Acceptance[]> {
  const all = submissions.flat();
  const [known, router] = await Promise.all([loadKeys(session, all), loadRouter(session, all)]);

  const plans: Plan[] = [];
  const acceptances = submissions.map((submission): Acceptance => {
    try {
      const plan = planSubmission(submission, known, router, session);
      for (const [id, key] of plan.keys) known.set(id, key);
      plans.push(plan);
      return plan.receipts;
    } catch (error) {
      if (!(error instanceof ReknockError)) throw error;
      return { code: error.code, message: error.message };
    }
  });

  const keys = plans.flatMap((plan) => [...plan.keys.values()]);
  const events = plans.flatMap((plan) => plan.events);
  const routings = plans.flatMap((plan) => plan.routings);
  await saveKeys(session, keys);
  await session.dialect.insert("events", events);
  await createDeliveries(session, routings);
  for (const { source } of events) {
    session.news.accepted[source === "api" || source === "system" ? source : "inbound"] += 1;
  }
  return acceptances;
}

function planSubmission(
  events: Submission,
  known: KnownKeys,
  router: Router,
  session: Session,
): Plan {
  const plan: Plan = { receipts: [], events: [], routings: [], keys: new Map() };

  for (const event of events) {
    const keyId = keyIdOf(event);
    const first = keyId && (known.get(keyId) ?? plan.keys.get(keyId));
    if (first) {
      plan.receipts.push(firstAnswer(event, first));
      continue;
    }

    const routes = router(event);
    const row = toEventRow(event, routes.length, session);
    plan.events.push(row);
    plan.receipts.push({ id: row.id, deliveries: row.deliveries });
    for (const route of routes) plan.routings.push({ event: row, route });
    if (plan.routings.length > MOST_DELIVERIES_PER_SUBMISSION) throw tooManyDeliveries();

    if (keyId) plan.keys.set(keyId, toKeyRow(keyId, event, row));
  }
  return plan;
}

function toEventRow(event: NewEvent, deliveries: number, { now, vault }: Session): EventRow {
  return {
    id: newId("evt", now),
    tenant: event.tenant,
    source: event.source,
    type: event.type,
    contentType: event.payload.contentType,
    contentEncoding: event.payload.contentEncoding,
    orderingKey: event.orderingKey,
    idempotencyKey: event.idempotencyKey,
    size: event.payload.bytes.length,
    deliveries,
    createdAt: now,
    query: event.inbound?.query ?? null,
    headers: event.inbound ? vault.seal(event.inbound.headers) : null,
    payload: event.payload.bytes,
  };
}

function tooManyDeliveries(): ReknockError {
  const limit = MOST_DELIVERIES_PER_SUBMISSION.toLocaleString("en");
  return new ReknockError(
    "too_large",
    `One request may create at most ${limit} deliveries. Send fewer events at a time.`,
  );
}
