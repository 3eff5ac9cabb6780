import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import type { Status } from "../../model/status.ts";
import { formatTime } from "../../model/time.ts";
import { DEAD_REASONS } from "../../policy/decision.ts";
import { visible } from "../access/confinement.ts";
import { firstDue } from "../dispatch/next-due.ts";

/** The part of the status whose cost grows with the number of deliveries. */
export type Totals = Pick<Status, "backlog" | "deadLetters">;

/**
 * The backlog, dead letters and destination counts of all that the caller can see. Totals that are
 * `known` are not counted again.
 */
export async function readStatus(tx: Transaction, known?: Totals): Promise<Status> {
  const { oldestDueAt, ...destinations } = await sumUpLanes(tx);
  return {
    backlog: known?.backlog ?? (await countBacklog(tx)),
    oldestDueAt: oldestDueAt !== null && oldestDueAt <= tx.now ? formatTime(oldestDueAt) : null,
    deadLetters: known?.deadLetters ?? (await countDeadLetters(tx)),
    destinations,
    time: formatTime(tx.now),
  };
}

export async function hasMoreDestinationsThan(
  { db }: Transaction,
  count: number,
): Promise<boolean> {
  const rows = await db
    .selectFrom("destinations")
    .select("laneId")
    .limit(1)
    .offset(count)
    .execute();
  return rows.length > 0;
}

async function sumUpLanes(tx: Transaction) {
  const count = (condition: string) => sql<number>`count(*) filter (where ${sql.raw(condition)})`;
  const oldest = (stage: "new" | "retry") =>
    sql<number | null>`min(${sql.raw(firstDue(stage))}) filter (where status = 'active')`;

  const { oldestNew, oldestRetry, ...counts } = await tx.db
    .selectFrom("destinations")
    .innerJoin("destinationLanes", "destinationLanes.id", "destinations.laneId")
    .select([
      sql<number>`count(*)`.as("total"),
      count("status = 'paused'").as("paused"),
      count("status = 'disabled'").as("disabled"),
      count("status = 'active' and breaker <> 'closed'").as("openBreakers"),
      oldest("new").as("oldestNew"),
      oldest("retry").as("oldestRetry"),
    ])
    .where(visible(tx, "destinations"))
    .executeTakeFirstOrThrow();

  const oldestDueAt = Math.min(oldestNew ?? Infinity, oldestRetry ?? Infinity);
  return { ...counts, oldestDueAt: oldestDueAt === Infinity ? null : oldestDueAt };
}

async function countBacklog(tx: Transaction): Promise<number> {
  const { count } = await tx.db
    .selectFrom("deliveryQueue")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .$if(tx.principal.tenant !== null, (query) => query.where(visible(tx, "queue")))
    .executeTakeFirstOrThrow();
  return count;
}

async function countDeadLetters(tx: Transaction): Promise<Status["deadLetters"]> {
  const rows = await tx.db
    .selectFrom("deliveries")
    .select((eb) => ["reason", eb.fn.countAll<number>().as("count")] as const)
    .where("reason", "is not", null)
    .where(visible(tx, "deliveries"))
    .groupBy("reason")
    .execute();

  const counts = new Map(rows.map(({ reason, count }) => [reason, count]));
  const entries = DEAD_REASONS.map((reason) => [reason, counts.get(reason) ?? 0]);
  return Object.fromEntries(entries);
}
