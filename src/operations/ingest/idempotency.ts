import { createHash, type Hash } from "node:crypto";
import type { EventRow, IdempotencyRow } from "../../db/rows/events.ts";
import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import type { NewEvent, Receipt } from "../../model/event.ts";
import type { Steps } from "../../model/steps.ts";
import { hashInSteps } from "../../signing/hash-in-steps.ts";

export type KnownKeys = Map<string, IdempotencyRow>;

const DAY_MS = 24 * 60 * 60 * 1000;

/** Enough for any real id, and short enough for an index. */
const MAX_SCOPE_LENGTH = 100;

/** No part can contain a line break, so joining them with one is unambiguous. */
export function keyIdOf(event: NewEvent): string | null {
  const [id, scope] = [unscopedKeyIdOf(event), scopeOf(event)];
  return id !== null && scope ? `${id}\n${scope.slice(0, MAX_SCOPE_LENGTH)}` : id;
}

/** Without a key, the request's id is used. An empty line before it keeps it apart from any key. */
function unscopedKeyIdOf({ source, tenant, idempotencyKey, requestId }: NewEvent): string | null {
  const key = idempotencyKey ?? (requestId ? `\n${requestId}` : null);
  return key === null ? null : `${source}\n${tenant}\n${key}`;
}

function scopeOf({ inbound }: NewEvent): string | undefined {
  return inbound?.idScopeHeader && inbound.headers[inbound.idScopeHeader];
}

export async function loadKeys(tx: Transaction, events: NewEvent[]): Promise<KnownKeys> {
  const scoped = events.filter(scopeOf);
  const ids = [...events.map(keyIdOf), ...scoped.map(unscopedKeyIdOf)].filter((id) => id !== null);
  const known = await findKeys(tx, ids);

  for (const event of scoped) await adoptUnscopedKey(tx, event, known);
  return known;
}

/**
 * Storage format 1 kept keys without their scope. Such a key counts only if the headers of its event
 * show the same scope. If that event has been deleted, a duplicate is better than a loss.
 */
async function adoptUnscopedKey(tx: Transaction, event: NewEvent, known: KnownKeys): Promise<void> {
  const [id, unscoped] = [keyIdOf(event), known.get(unscopedKeyIdOf(event) ?? "")];
  if (id === null || !unscoped || known.has(id)) return;

  const first = await tx.db
    .selectFrom("events")
    .select("headers")
    .where("id", "=", unscoped.eventId)
    .executeTakeFirst();
  const headers = first?.headers ? tx.cipher.decrypt<Record<string, string>>(first.headers) : {};
  if (headers[event.inbound?.idScopeHeader ?? ""] === scopeOf(event)) known.set(id, unscoped);
}

async function findKeys({ dialect }: Transaction, ids: string[]): Promise<KnownKeys> {
  if (ids.length === 0) return new Map();

  const text = `
    select id, fingerprint, event_id, deliveries, expires_at
    from idempotency_keys where id = any($1)`;
  const rows = await dialect.select<IdempotencyRow>(text, [ids]);
  return new Map(rows.map((row) => [row.id, row]));
}

/**
 * If another process has stored one of these keys since `loadKeys`, the insert fails and the engine
 * runs the transaction again, which then finds it. Sorting keeps the two from deadlocking.
 */
export function saveKeys(tx: Transaction, rows: IdempotencyRow[]): Promise<void> {
  const sorted = rows.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  return tx.dialect.insert("idempotencyKeys", sorted);
}

/** A provider's event id is kept for seven days rather than one, since providers retry for days. */
export function toKeyRow(id: string, event: NewEvent, stored: EventRow): IdempotencyRow {
  return {
    id,
    fingerprint: fingerprintOf(event),
    eventId: stored.id,
    deliveries: stored.deliveries,
    expiresAt: stored.createdAt + (event.inbound ? 7 : 1) * DAY_MS,
  };
}

/** The receipt of the key's first use. Throws if this event differs from that one. */
export function firstAnswer(event: NewEvent, first: IdempotencyRow): Receipt {
  if (first.fingerprint === fingerprintOf(event)) {
    return { id: first.eventId, deliveries: first.deliveries };
  }
  if (event.requestId && event.idempotencyKey !== null) {
    const message = `An event with the id ${quote(event.idempotencyKey)} was already sent. Use a new id.`;
    throw new ReknockError("idempotency_mismatch", message);
  }
  throw new ReknockError(
    "idempotency_mismatch",
    `Idempotency key ${quote(event.idempotencyKey ?? event.requestId ?? "")} was already used with another type, ` +
      "payload or routing. Repeat the first request exactly, or use a new key.",
  );
}

/**
 * A hash of what a repeat must match. Empty for providers: a redelivery may differ, as Stripe's do.
 */
function fingerprintOf(event: NewEvent): string {
  if (event.largePayload) return event.largePayload.fingerprint;
  if (event.inbound) return "";
  return startFingerprint(event).update(event.payload.bytes).digest("base64url");
}

/** The same hash, for a payload that the transaction will not see. */
export function* fingerprintInSteps(event: NewEvent): Steps<string> {
  if (event.inbound || keyIdOf(event) === null) return "";
  return (yield* hashInSteps(startFingerprint(event), event.payload.bytes)).toString("base64url");
}

function startFingerprint(event: NewEvent): Hash {
  const { type, orderingKey, destinationId, channels = [], requestId = "" } = event;
  const routing = [type, orderingKey, destinationId, ...channels];
  return createHash("sha256").update(requestId + JSON.stringify(routing));
}
