import type { Transaction } from "../../db/transaction.ts";
import { quote, ReknockError, wrongState } from "../../model/errors.ts";
import type { RequestKey } from "../../model/idempotency.ts";

// The idempotency keys of requests other than sends. They share the table of events' keys, where
// `eventId` holds the id of whatever the request made.

const KEPT_MS = 24 * 60 * 60 * 1000;

/**
 * Runs `act`, unless the key has been used: then `find` reads what that request made. If two
 * requests race, the second insert fails and the engine runs its transaction again.
 */
export async function once<Made extends { id: string } | null>(
  tx: Transaction,
  requestKey: RequestKey | null,
  act: () => Promise<Made>,
  find: (id: string) => Promise<Made | null | undefined>,
): Promise<Made> {
  if (!requestKey) return act();

  const earlierId = await findEarlierUse(tx, requestKey);
  if (earlierId !== null) {
    const earlier = await find(earlierId);
    if (earlier) return earlier;
    throw wrongState(
      `Idempotency key ${quote(requestKey.key)} was used for ${quote(earlierId)}, ` +
        "which has been deleted since. Use a new key.",
    );
  }

  const made = await act();
  if (made) await saveKey(tx, requestKey, made.id);
  return made;
}

async function findEarlierUse(tx: Transaction, requestKey: RequestKey): Promise<string | null> {
  const row = await tx.db
    .selectFrom("idempotencyKeys")
    .select(["fingerprint", "eventId"])
    .where("id", "=", rowIdOf(tx, requestKey))
    .executeTakeFirst();
  if (!row) return null;
  if (tx.cipher.decrypt(row.fingerprint) === requestKey.fingerprint) return row.eventId;

  throw new ReknockError(
    "idempotency_mismatch",
    `Idempotency key ${quote(requestKey.key)} was already used with another request. ` +
      "Repeat the first request exactly, or use a new key.",
  );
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
 * An event's key starts with a source's id, which has no space, so the two never meet. The role
 * keeps a portal's keys apart from those that the operator uses for the same tenant.
 */
function rowIdOf({ principal }: Transaction, { action, tenant, key }: RequestKey): string {
  return `${principal.role} ${action}\n${tenant ?? ""}\n${key}`;
}
