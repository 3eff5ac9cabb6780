import type { Transaction } from "../../db/transaction.ts";
import { type BacklogChange, changeNextRetries } from "./backlog-changes.ts";

// A change to all of a lane's retries goes in batches. The transaction that asks for it does the
// first, which is usually the only one. The rest is stored, so any process can finish it.

/**
 * Makes a lane's retries due now, if their last attempt started at `attemptedSince` or later.
 * A wait that the receiver asked for with `Retry-After` is kept. The lane must be locked.
 */
export async function endBackoffs(
  tx: Transaction,
  laneId: number,
  attemptedSince: number | null,
): Promise<void> {
  const rest = await changeNextRetries(tx, laneId, {
    kind: "end-backoffs",
    requestedAt: tx.now,
    attemptedSince: attemptedSince ?? 0,
    after: null,
  });
  if (rest) await store(tx, laneId, rest);
}

/**
 * Takes a pause that ends now off the age of the lane's retries, so that they do not expire as soon
 * as it ends. Until all are done, the lane's `maxAge` is longer by as much. The lane must be locked.
 */
export async function discountPause(
  tx: Transaction,
  laneId: number,
  pausedAt: number,
): Promise<void> {
  const pausedMs = tx.now - pausedAt;
  if (pausedMs <= 0) return;

  // Two of these cannot overlap, because each would move rows across the other's position.
  const change: BacklogChange = { kind: "discount-pause", pausedMs, startedBy: pausedAt };
  const mustWait = (await firstUpdateOf(tx, laneId)) !== undefined;
  const rest = mustWait ? change : await changeNextRetries(tx, laneId, change);
  if (!rest) return;

  await store(tx, laneId, rest);
  await addExtraAge(tx, laneId, pausedMs);
}

/** The next lane that has an unfinished update. After the last one, the first comes again. */
export async function nextLaneToUpdate({ db }: Transaction, after: number): Promise<number | null> {
  const lanes = db.selectFrom("backlogUpdates").select("laneId").orderBy("laneId").limit(1);
  const first = await lanes.executeTakeFirst();
  if (!first) return null;

  const next = await lanes.where("laneId", ">", after).executeTakeFirst();
  return (next ?? first).laneId;
}

/** Does one batch of the lane's oldest unfinished update. */
export async function continueBacklogUpdate(tx: Transaction, laneId: number): Promise<void> {
  await tx.dialect.lockLanes([laneId], []);
  const update = await firstUpdateOf(tx, laneId);
  if (!update) return;

  const { id } = update;
  const change: BacklogChange = JSON.parse(update.change);
  const rest = await changeNextRetries(tx, laneId, change);
  if (rest) {
    await tx.dialect.update("backlogUpdates", "id", [{ id, change: JSON.stringify(rest) }]);
  } else {
    await tx.db.deleteFrom("backlogUpdates").where("id", "=", id).execute();
    if (change.kind === "discount-pause") await addExtraAge(tx, laneId, -change.pausedMs);
  }
  tx.effects.laneIds.push(laneId);
}

function store({ dialect }: Transaction, laneId: number, change: BacklogChange): Promise<void> {
  return dialect.insert("backlogUpdates", [{ laneId, change: JSON.stringify(change) }]);
}

function firstUpdateOf({ db }: Transaction, laneId: number) {
  return db
    .selectFrom("backlogUpdates")
    .select(["id", "change"])
    .where("laneId", "=", laneId)
    .orderBy("id")
    .limit(1)
    .executeTakeFirst();
}

async function addExtraAge({ db }: Transaction, laneId: number, ms: number): Promise<void> {
  await db
    .updateTable("destinationLanes")
    .set((eb) => ({ extraAgeMs: eb("extraAgeMs", "+", ms) }))
    .where("id", "=", laneId)
    .execute();
}
