import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import { BATCH } from "./erase.ts";

/**
 * Accepting locks no lane, so a transaction that began before a deletion can still add to the
 * lane's queue after it. The lane is kept for far longer than the engines let a transaction last.
 */
const KEPT_MS = 60 * 60 * 1000;

/** The next batch of lanes whose destination is long deleted, and whose queue has been swept. */
export async function findUnusedLanes(tx: Transaction): Promise<number[]> {
  const rows = await tx.db
    .selectFrom("destinationLanes")
    .select("id")
    .where("status", "=", sql.lit("deleted"))
    .where("statusSince", "<", tx.now - KEPT_MS)
    .where(
      sql<boolean>`(select 1 from delivery_queue where lane_id = destination_lanes.id limit 1) is null`,
    )
    .limit(BATCH)
    .execute();
  return rows.map(({ id }) => id);
}

/**
 * Deletes lanes from `findUnusedLanes`. Their transitions and counts expire later, by age. Those
 * cannot be taken for another destination's, because both engines never give a lane's id twice.
 */
export async function deleteLanes({ db, dialect }: Transaction, laneIds: number[]): Promise<void> {
  await dialect.lockLanes(laneIds, []);
  await db.deleteFrom("alertStates").where(dialect.inList("laneId", laneIds)).execute();
  await db.deleteFrom("destinationLanes").where(dialect.inList("id", laneIds)).execute();
}
