import { sql } from "kysely";
import type { ReplayItemRow } from "../../db/rows/bulk-work.ts";
import type { Transaction } from "../../db/transaction.ts";
import { lockGroupsForReplay } from "../queue/ordering-groups.ts";
import { chooseGroupHeads } from "../queue/replayed-groups.ts";
import { waitForLanes } from "../queue/wait-for-lanes.ts";

// A replay first lists its matches as items, and then sends them in the order of their events.
// Delivery ids do not give that order: an old event can get a new delivery. An item with an ordering
// key also keeps newer events of that key waiting, until it is queued or dropped.

export type Item = Omit<ReplayItemRow, "replayId">;

/** How many items one transaction adds or releases. */
export const ITEM_BATCH = 500;

/** Locks the lanes whose ordering groups the items belong to. */
export async function lockLanesOfGroups(tx: Transaction, items: Item[]): Promise<void> {
  const laneIds = new Set(items.flatMap((item) => (item.orderingGroup && item.laneId) || []));
  if (laneIds.size === 0) return;

  await waitForLanes(tx, [...laneIds]);
  await tx.dialect.lockLanes([...laneIds], []);
}

/** The caller must have called `lockLanesOfGroups`. */
export function addItems(tx: Transaction, replayId: string, items: Item[]): Promise<void> {
  const rows = items.map((item) => ({ replayId, ...item }));
  return changeGroups(tx, items, () => tx.dialect.insert("replayItems", rows));
}

/** The items with the oldest events. `from` saves the index from passing over deleted rows. */
export function readItems({ db }: Transaction, replayId: string, from: string, limit: number) {
  return db
    .selectFrom("replayItems")
    .select(["eventId", "destinationId", "deliveryId", "laneId", "orderingGroup"])
    .where("replayId", "=", replayId)
    .where("eventId", ">=", from)
    .orderBy("eventId")
    .orderBy("destinationId")
    .limit(limit)
    .execute();
}

/** Deletes the first items of a replay, and lets `send` queue them. Their lanes must be locked. */
export async function takeItems(
  tx: Transaction,
  replayId: string,
  items: Item[],
  send?: () => Promise<void>,
): Promise<void> {
  const [first, last] = [items[0], items.at(-1)];
  if (!first || !last) return;

  await changeGroups(tx, items, async () => {
    await tx.db
      .deleteFrom("replayItems")
      .where("replayId", "=", replayId)
      .where("eventId", ">=", first.eventId)
      .where("eventId", "<=", last.eventId)
      .where(sql<boolean>`(event_id, destination_id) <= (${last.eventId}, ${last.destinationId})`)
      .execute();
    await send?.();
  });
}

async function changeGroups(tx: Transaction, items: Item[], change: () => Promise<void>) {
  const groupIds = [...new Set(items.flatMap(({ orderingGroup }) => orderingGroup ?? []))];
  await lockGroupsForReplay(tx, groupIds);
  await change();
  await chooseGroupHeads(tx, groupIds);
}
