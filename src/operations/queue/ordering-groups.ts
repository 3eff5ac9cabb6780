import { sql } from "kysely";
import type { QueueRow } from "../../db/tables.ts";
import type { Transaction } from "../../db/transaction.ts";

// A line is the deliveries of one lane that share an ordering key. Its row in `groups` exists
// exactly while it has members, and is the lock that keeps one transaction from adding to its end
// unseen while another finishes its head.

/** Well within every engine's limit on parameters. */
const GROUPS_PER_STATEMENT = 5000;

/** Gives rows that are about to be inserted their places, in order, at the ends of their lines. */
export async function joinOrderingGroups(tx: Transaction, rows: QueueRow[]): Promise<void> {
  const joining = new Map<string, number>();
  for (const { line } of rows) {
    if (line !== null) joining.set(line, (joining.get(line) ?? 0) + 1);
  }

  const positions = await lockGroups(tx, joining);
  for (const row of rows.toReversed()) {
    if (row.line === null) continue;
    row.position = positions.get(row.line) ?? 1;
    if (row.position > 1) row.stage = "blocked";
    positions.set(row.line, row.position - 1);
  }
}

/** Runs `remove`, which takes `rows` off the queue, and lets the next of each line go. */
export async function leaveOrderingGroups(
  tx: Transaction,
  rows: QueueRow[],
  remove: () => Promise<unknown>,
): Promise<void> {
  const groups = new Map(rows.flatMap(({ line }) => (line === null ? [] : [[line, 0] as const])));
  await lockGroups(tx, groups);
  await remove();

  const heads = await findHeads(tx, [...groups.keys()]);
  const empty = heads.flatMap(({ id, head }) => (head === null ? [id] : []));
  const next = heads.flatMap(({ head }) => (head === null ? [] : [head]));
  if (empty.length > 0) await deleteGroups(tx, empty);
  if (next.length > 0) await unblock(tx, next);
}

/** Locks lines in sorted order, makes room in each, and returns their last positions. */
async function lockGroups(
  { db }: Transaction,
  room: Map<string, number>,
): Promise<Map<string, number>> {
  const sorted = [...room.keys()].sort().map((id) => ({ id, lastPosition: room.get(id) ?? 0 }));
  const positions = new Map<string, number>();

  for (let start = 0; start < sorted.length; start += GROUPS_PER_STATEMENT) {
    const locked = await db
      .insertInto("lines")
      .values(sorted.slice(start, start + GROUPS_PER_STATEMENT))
      .onConflict((conflict) =>
        conflict
          .column("id")
          .doUpdateSet({ lastPosition: sql`lines.last_position + excluded.last_position` }),
      )
      .returningAll()
      .execute();
    for (const { id, lastPosition } of locked) positions.set(id, lastPosition);
  }
  return positions;
}

function findHeads({ db, dialect }: Transaction, groups: string[]) {
  return db
    .selectFrom("lines")
    .select((eb) => [
      "id",
      eb
        .selectFrom("queue")
        .select("deliveryId")
        .whereRef("line", "=", "lines.id")
        .orderBy("position")
        .limit(sql.lit(1))
        .as("head"),
    ])
    .where(dialect.inList("id", groups))
    .execute();
}

async function deleteGroups({ db, dialect }: Transaction, groups: string[]): Promise<void> {
  await db.deleteFrom("lines").where(dialect.inList("id", groups)).execute();
}

/** An ordered delivery's age runs from when it reaches the head of its line. */
async function unblock({ db, dialect, now }: Transaction, deliveryIds: string[]): Promise<void> {
  await db
    .updateTable("queue")
    .set({ stage: sql`case when replay_id is null then 'new' else 'replay' end` })
    .set({ dueAt: now, runStartedAt: now })
    .where(dialect.inList("deliveryId", deliveryIds))
    .where("stage", "=", sql.lit("blocked"))
    .execute();
}
