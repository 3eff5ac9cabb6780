import { createHash } from "node:crypto";
import type { EventRow, IdempotencyRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import type { NewEvent, Receipt } from "../../model/event.ts";

export type KnownKeys = Map<string, IdempotencyRow>;

const DAY_MS = 24 * 60 * 60 * 1000;

/** The three parts cannot contain control characters, so joining them with "\n" is unambiguous. */
export function keyIdOf({ source, tenant, idempotencyKey }: NewEvent): string | null {
  return idempotencyKey === null ? null : `${source}\n${tenant}\n${idempotencyKey}`;
}

export async function loadKeys({ dialect }: Transaction, events: NewEvent[]): Promise<KnownKeys> {
  const ids = events.flatMap((event) => keyIdOf(event) ?? []);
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
  throw new ReknockError(
    "idempotency_mismatch",
    `Idempotency key ${quote(event.idempotencyKey ?? "")} was already used with another type, ` +
      "payload or routing. Repeat the first request exactly, or use a new key.",
  );
}

/**
 * A hash of what a repeat must match. Empty for providers: a redelivery may differ, as Stripe's do.
 */
function fingerprintOf({ type, orderingKey, destinationId, payload, inbound }: NewEvent): string {
  if (inbound) return "";

  return createHash("sha256")
    .update(JSON.stringify([type, orderingKey, destinationId]))
    .update(payload.bytes)
    .digest("base64url");
}
