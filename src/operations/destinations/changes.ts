import { sql } from "kysely";
import type { DestinationChangeRow } from "../../db/rows/destinations.ts";
import type { Transaction } from "../../db/transaction.ts";
import { idCeiling, newId } from "../../model/ids.ts";
import { type Credentials, mask } from "../../model/mask.ts";
import { actorOf } from "../../model/principal.ts";
import { targetHashOf } from "../../model/request-record.ts";

// What is done to a whole destination is stored once, and not with each of its deliveries. An
// attempt's URL and headers are therefore the destination's own, until a change here replaces them.

/** Call this with the destination's lane locked. `before` is the target that the change ends. */
export function recordChange(
  { dialect, cipher, principal, now }: Transaction,
  destinationId: string,
  type: DestinationChangeRow["type"],
  before?: Credentials,
): Promise<void> {
  return dialect.insert("destinationChanges", [
    {
      id: newId("chg", now),
      destinationId,
      type,
      actor: actorOf(principal),
      target: before ? cipher.encrypt(mask(before)) : null,
      targetHash: before ? targetHashOf(before) : null,
      deliveriesBefore: idCeiling("dlv", now),
      at: now,
    },
  ]);
}

/** Records an edit only if it changed what an attempt shows of its request. */
export async function recordEdit(
  tx: Transaction,
  destinationId: string,
  before: Credentials,
  after: Credentials,
): Promise<void> {
  if (targetHashOf(before) === targetHashOf(after)) return;
  await recordChange(tx, destinationId, "edit", before);
}

/** The condition for changes that are older than every delivery their destination still has. */
export const IS_UNUSED_CHANGE = sql<boolean>`(
  select 1 from deliveries
  where deliveries.destination_id = destination_changes.destination_id
    and deliveries.id < destination_changes.deliveries_before
  limit 1) is null`;

export async function deleteUnusedChanges(
  { db, dialect }: Transaction,
  destinationIds: string[],
): Promise<void> {
  await db
    .deleteFrom("destinationChanges")
    .where(dialect.inList("destinationId", [...new Set(destinationIds)]))
    .where(IS_UNUSED_CHANGE)
    .execute();
}
