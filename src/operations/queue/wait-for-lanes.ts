import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";

/**
 * Waits until each lane has been seen free, and holds none of them while it waits. Call this before
 * locking many lanes: waiting for one of them there would stall all those that are already held.
 */
export async function waitForLanes({ db, dialect }: Transaction, laneIds: number[]): Promise<void> {
  let busy = laneIds;
  await sql`savepoint before_lanes`.execute(db);

  while (busy.length > 0) {
    const others = busy.slice(1);
    const free = new Set(await dialect.lockLanes(busy.slice(0, 1), others));
    // Rolling back is the only way to release a row's lock before the transaction ends.
    await sql`rollback to savepoint before_lanes`.execute(db);
    busy = others.filter((id) => !free.has(id));
  }
  await sql`release savepoint before_lanes`.execute(db);
}
