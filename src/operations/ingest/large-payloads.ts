import type { Transaction } from "../../db/transaction.ts";
import { notFound, ReknockError } from "../../model/errors.ts";
import { MEGABYTE } from "../../model/size.ts";

// A large payload is written in parts before its event, and read in parts after its claim, so that
// no transaction grows with it. A part's `position` is that of its first byte.

/** The most that one transaction writes of a payload. Up to this size, it is in its event's row. */
export const MAX_INLINE_BYTES = MEGABYTE;

/** Smaller than one write, because PostgreSQL's driver reads a value in many times its size. */
const PART_BYTES = 256 * 1024;

/** A payload that no event has taken after this long was left by a process that stopped. */
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export async function writePayloadPart(
  tx: Transaction,
  payloadId: string,
  position: number,
  bytes: Uint8Array,
): Promise<void> {
  const { dialect, now } = tx;
  dialect.assertRoom();
  if (position === 0) {
    await dialect.insert("largePayloads", [{ id: payloadId, eventId: null, createdAt: now }]);
  } else {
    // Lock the payload's row. Nothing would ever delete parts that were added after it was deleted.
    await setEventId(tx, payloadId, null);
  }
  const parts = [];
  for (let start = 0; start < bytes.length; start += PART_BYTES) {
    const part = bytes.subarray(start, start + PART_BYTES);
    parts.push({ payloadId, position: position + start, bytes: part });
  }
  await dialect.insert("payloadParts", parts);
}

/** Makes a payload the event's own. Call this in the transaction that stores the event. */
export function attachPayload(tx: Transaction, payloadId: string, eventId: string): Promise<void> {
  return setEventId(tx, payloadId, eventId);
}

/** Throws if the payload has been deleted as abandoned. */
async function setEventId(
  { db }: Transaction,
  payloadId: string,
  eventId: string | null,
): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable("largePayloads")
    .set({ eventId })
    .where("id", "=", payloadId)
    .executeTakeFirstOrThrow();
  if (numUpdatedRows > 0n) return;
  throw new ReknockError("overloaded", "The payload took too long to store. Send it again.");
}

/** The caller must have checked that its principal may see the event. */
export async function readPayloadPart(
  { db }: Transaction,
  eventId: string,
  position: number,
): Promise<Uint8Array> {
  const part = await db
    .selectFrom("largePayloads")
    .innerJoin("payloadParts", "payloadId", "id")
    .select("bytes")
    .where("eventId", "=", eventId)
    .where("position", "=", position)
    .executeTakeFirst();
  if (!part) throw notFound("event", eventId);
  return part.bytes;
}

/** Deletes a payload, unless an event has taken it. */
export async function discardPayload(tx: Transaction, payloadId: string): Promise<void> {
  const deleted = await tx.db
    .deleteFrom("largePayloads")
    .where("id", "=", payloadId)
    .where("eventId", "is", null)
    .returning("id")
    .execute();
  await deleteParts(tx, deleted);
}

/** Call this for events that have just been deleted. */
export async function deletePayloadsOf(
  tx: Transaction,
  events: { id: string; size: number }[],
): Promise<void> {
  const eventIds = events.filter(({ size }) => size > MAX_INLINE_BYTES).map(({ id }) => id);
  if (eventIds.length === 0) return;

  const deleted = await tx.db
    .deleteFrom("largePayloads")
    .where(tx.dialect.inList("eventId", eventIds))
    .returning("id")
    .execute();
  await deleteParts(tx, deleted);
}

export async function findAbandonedPayload({ db, now }: Transaction): Promise<string | undefined> {
  const payload = await db
    .selectFrom("largePayloads")
    .select("id")
    .where("eventId", "is", null)
    .where("createdAt", "<", now - ABANDONED_AFTER_MS)
    .limit(1)
    .executeTakeFirst();
  return payload?.id;
}

export async function deleteAbandonedPayload(tx: Transaction): Promise<void> {
  const id = await findAbandonedPayload(tx);
  if (id !== undefined) await discardPayload(tx, id);
}

async function deleteParts({ db, dialect }: Transaction, payloads: { id: string }[]) {
  const ids = payloads.map(({ id }) => id);
  await db.deleteFrom("payloadParts").where(dialect.inList("payloadId", ids)).execute();
}
