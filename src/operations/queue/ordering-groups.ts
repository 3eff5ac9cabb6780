import { sql } from "kysely";
import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import { chooseGroupHeads, replayPosition } from "./replayed-groups.ts";

// An ordering group is the queued deliveries of one lane that share an ordering key. Only the first
// may be sent; the rest are `blocked`. The group has a row for as long as it has members. That row
// is its lock, so that a delivery cannot be added as `blocked` while the last one before it is
// removed. `replayed-groups.ts` orders the groups that a bulk replay has selected from.

/** Well within every engine's limit on parameters. */
const GROUPS_PER_STATEMENT = 5000;

export function orderingGroupOf(laneId: number, orderingKey: string | null): string | null {
  return orderingKey === null ? null : `${laneId} ${orderingKey}`;
}

/**
 * Gives each new queue row the next position in its group, and blocks all but a group's first.
 * The rows of a bulk replay are all blocked: it calls `chooseGroupHeads` afterwards.
 */
export async function joinOrderingGroups(tx: Transaction, rows: QueueRow[]): Promise<void> {
  const joining = new Map<string, number>();
  for (const { orderingGroup: id } of rows) {
    if (id !== null) joining.set(id, (joining.get(id) ?? 0) + 1);
  }

  const groups = await lockGroups(tx, joining);
  const positions = new Map(groups.map(({ id, lastPosition }) => [id, lastPosition]));
  for (const row of rows.toReversed()) {
    if (row.orderingGroup === null) continue;
    const position = positions.get(row.orderingGroup) ?? 1;
    row.position = row.replayId === null ? position : replayPosition(row.eventId);
    if (row.position !== 1) row.stage = "blocked";
    positions.set(row.orderingGroup, position - 1);
  }
}

/** Locks or creates groups for a bulk replay. Each takes a position, so whatever joins is blocked. */
export async function lockGroupsForReplay(tx: Transaction, ids: string[]): Promise<void> {
  const groups = await lockGroups(tx, new Map(ids.map((id) => [id, 1])));
  await tx.dialect.update(
    "orderingGroups",
    "id",
    groups.filter(({ hasReplays }) => !hasReplays).map(({ id }) => ({ id, hasReplays: 1 })),
  );
}

/** Runs `remove`, which deletes `rows` from the queue, and unblocks the next row of each group. */
export async function leaveOrderingGroups(
  tx: Transaction,
  rows: QueueRow[],
  remove: () => Promise<unknown>,
): Promise<void> {
  const groups = new Map(
    rows.flatMap(({ orderingGroup: id }) => (id === null ? [] : [[id, 0] as const])),
  );
  const locked = await lockGroups(tx, groups);
  await remove();

  const replayed = locked.filter(({ hasReplays }) => hasReplays).map(({ id }) => id);
  const plain = locked.filter(({ hasReplays }) => !hasReplays).map(({ id }) => id);
  await chooseGroupHeads(tx, replayed);
  if (plain.length === 0) return;

  const heads = await findHeads(tx, plain);
  const empty = heads.flatMap(({ id, head }) => (head === null ? [id] : []));
  const next = heads.flatMap(({ head }) => (head === null ? [] : [head]));
  if (empty.length > 0) await deleteGroups(tx, empty);
  if (next.length > 0) await unblock(tx, next);
}

/** Locks groups in sorted order, adds `room` positions to each, and returns them. */
async function lockGroups({ db }: Transaction, room: Map<string, number>) {
  const sorted = [...room.keys()].sort().map((id) => ({ id, lastPosition: room.get(id) ?? 0 }));
  const groups: { id: string; lastPosition: number; hasReplays: number }[] = [];

  for (let start = 0; start < sorted.length; start += GROUPS_PER_STATEMENT) {
    const locked = await db
      .insertInto("orderingGroups")
      .values(sorted.slice(start, start + GROUPS_PER_STATEMENT))
      .onConflict((conflict) =>
        conflict.column("id").doUpdateSet({
          lastPosition: sql`ordering_groups.last_position + excluded.last_position`,
        }),
      )
      .returning(["id", "lastPosition", "hasReplays"])
      .execute();
    groups.push(...locked);
  }
  return groups;
}

function findHeads({ db, dialect }: Transaction, groups: string[]) {
  return db
    .selectFrom("orderingGroups")
    .select((eb) => [
      "id",
      eb
        .selectFrom("deliveryQueue")
        .select("deliveryId")
        .whereRef("orderingGroup", "=", "orderingGroups.id")
        .orderBy("position")
        .limit(sql.lit(1))
        .as("head"),
    ])
    .where(dialect.inList("id", groups))
    .execute();
}

async function deleteGroups({ db, dialect }: Transaction, groups: string[]): Promise<void> {
  await db.deleteFrom("orderingGroups").where(dialect.inList("id", groups)).execute();
}

/** An ordered delivery's age counts from when it becomes the first of its group. */
async function unblock({ db, dialect, now }: Transaction, deliveryIds: string[]): Promise<void> {
  await db
    .updateTable("deliveryQueue")
    .set({ stage: sql`case when replay_id is null then 'new' else 'replay' end` })
    .set({ dueAt: now, runStartedAt: now })
    .where(dialect.inList("deliveryId", deliveryIds))
    .where("stage", "=", sql.lit("blocked"))
    .execute();
}
