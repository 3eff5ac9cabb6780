import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";

// The idempotency keys of requests other than sends. They share the table of events' keys, where
// `eventId` holds the id of whatever the request made. The answer itself is not stored.

const KEPT_MS = 24 * 60 * 60 * 1000;

/**
 * Runs `act`, unless the key has been used and `find` can still read what that request made. If two
 * requests race, the second insert fails and the engine runs its transaction again.
 */
export async function runIdempotently<Made extends { id: string } | null>(
  tx: Transaction,
  requestKey: RequestKey | null,
  act: () => Promise<Made>,
  find: (id: string) => Promise<Made | null | undefined>,
): Promise<Made> {
  if (!requestKey) return act();

  const id = rowIdOf(tx, requestKey);
  const used = await tx.db
    .selectFrom("idempotencyKeys")
    .select(["fingerprint", "eventId"])
    .where("id", "=", id)
    .executeTakeFirst();
  const earlier = used && (await find(used.eventId));
  if (earlier) {
    assertSameRequest(requestKey, tx.cipher.decrypt(used.fingerprint));
    return earlier;
  }

  const made = await act();
  if (!made) return made;

  if (used) await forgetKey(tx, id, used.eventId);
  await saveKey(tx, requestKey, made.id);
  return made;
}

function assertSameRequest({ key, fingerprint }: RequestKey, firstFingerprint: string): void {
  if (fingerprint === firstFingerprint) return;

  throw new ReknockError(
    "idempotency_mismatch",
    `Idempotency key ${quote(key)} was already used with another request. ` +
      "Repeat the first request exactly, or use a new key.",
  );
}

/** Leaves a row that a racing request has just saved, so that this request's insert fails. */
async function forgetKey({ db }: Transaction, id: string, madeId: string): Promise<void> {
  await db
    .deleteFrom("idempotencyKeys")
    .where("id", "=", id)
    .where("eventId", "=", madeId)
    .execute();
}

function saveKey(tx: Transaction, requestKey: RequestKey, madeId: string): Promise<void> {
  return tx.dialect.insert("idempotencyKeys", [
    {
      id: rowIdOf(tx, requestKey),
      // A request may hold a password, and a plain hash would let guesses at it be checked.
      fingerprint: tx.cipher.encrypt(requestKey.fingerprint),
      eventId: madeId,
      deliveries: 0,
      expiresAt: tx.now + KEPT_MS,
    },
  ]);
}

/**
 * The row of an event's key has a line break in its id, so the two kinds cannot collide. The role
 * keeps a portal's keys apart from those that the operator uses for the same tenant.
 */
function rowIdOf({ principal }: Transaction, { id }: RequestKey): string {
  return `${principal.role} ${id}`;
}
