import { sql } from "kysely";
import type { QueueRow } from "../../db/rows/deliveries.ts";
import type { Transaction } from "../../db/transaction.ts";
import { stampOfId } from "../../model/ids.ts";

// An ordering group that a bulk replay has selected from has three lists, each oldest first:
//
// - live rows, at positive positions in the order that they joined;
// - replayed rows, at negative positions in the order of their events;
// - the replay's items that are not queued yet, in `replay_items`.
//
// The oldest event at the front of any list goes next. If that is an item, the group waits for it.

/** A position before every live row's, which orders replayed rows by their events. */
export function replayPosition(eventId: string): number {
  return stampOfId(eventId) - Number.MAX_SAFE_INTEGER;
}

/**
 * Lets the oldest event of each group go, and blocks a newer one that was about to. A request in
 * flight keeps its turn. Deletes the groups that have nothing left. Lock their lanes, then them.
 */
export async function chooseGroupHeads(tx: Transaction, groupIds: string[]): Promise<void> {
  if (groupIds.length === 0) return;

  const groups = await readFronts(tx, groupIds);
  const rows = await readRows(
    tx,
    groups.flatMap(({ headId, liveId, replayedId }) => [headId, liveId, replayedId]),
  );

  const blocked: QueueRow[] = [];
  const heads: QueueRow[] = [];
  const emptyIds: string[] = [];
  for (const { id, headId, liveId, replayedId, itemEventId } of groups) {
    const [head, live, replayed] = [headId, liveId, replayedId].map((key) => rows.get(key ?? ""));
    const current = [head, live].find(
      (row) => row?.orderingGroup === id && row.stage !== "blocked",
    );
    const oldest = !live || (replayed && replayed.eventId < live.eventId) ? replayed : live;
    const next = oldest && (!itemEventId || oldest.eventId <= itemEventId) ? oldest : undefined;

    if (!oldest && !itemEventId) emptyIds.push(id);
    if (current === next || current?.stage === "leased") continue;
    if (current) blocked.push(current);
    if (next) heads.push(next);
  }

  await tx.dialect.update(
    "deliveryQueue",
    "deliveryId",
    blocked.map(({ deliveryId }) => ({ deliveryId, stage: "blocked" })),
  );
  await makeHeads(tx, heads);
  if (emptyIds.length > 0) {
    await tx.db.deleteFrom("orderingGroups").where(tx.dialect.inList("id", emptyIds)).execute();
  }
}

function readFronts({ db, dialect }: Transaction, groupIds: string[]) {
  const firstRow = (comparison: ">" | "<") => sql<string | null>`(
    select delivery_id from delivery_queue
    where ordering_group = ordering_groups.id and position ${sql.raw(comparison)} 0
    order by position limit 1)`;
  const firstItem = sql<string | null>`(
    select event_id from replay_items where ordering_group = ordering_groups.id
    order by event_id limit 1)`;

  return db
    .selectFrom("orderingGroups")
    .select(["id", "headId", firstItem.as("itemEventId")])
    .select([firstRow(">").as("liveId"), firstRow("<").as("replayedId")])
    .where(dialect.inList("id", groupIds))
    .execute();
}

async function readRows({ db, dialect }: Transaction, deliveryIds: (string | null)[]) {
  const ids = deliveryIds.filter((id) => id !== null);
  const rows = await db
    .selectFrom("deliveryQueue")
    .selectAll()
    .where(dialect.inList("deliveryId", ids))
    .execute();
  return new Map(rows.map((row) => [row.deliveryId, row]));
}

/** A row that was blocked between two attempts keeps its backoff, and so its `Retry-After`. */
async function makeHeads({ dialect, now, effects }: Transaction, rows: QueueRow[]): Promise<void> {
  await dialect.update(
    "deliveryQueue",
    "deliveryId",
    rows.map(({ deliveryId, attempts, attemptsBeforeRun, replayId, dueAt }) =>
      attempts > attemptsBeforeRun
        ? { deliveryId, stage: "retry", dueAt, runStartedAt: now }
        : { deliveryId, stage: replayId ? "replay" : "new", dueAt: now, runStartedAt: now },
    ),
  );
  await dialect.update(
    "orderingGroups",
    "id",
    rows.map(({ orderingGroup, deliveryId }) => ({ id: orderingGroup ?? "", headId: deliveryId })),
  );
  effects.laneIds.push(...new Set(rows.map(({ laneId }) => laneId)));
}
