import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import type { Status } from "../../model/status.ts";
import { formatTime } from "../../model/time.ts";
import { DEAD_REASONS } from "../../policy/decision.ts";
import { visible } from "../access/confinement.ts";
import { readKeyRotation } from "../access/key-rotation.ts";
import { healthState } from "../destinations/health.ts";
import { firstDue } from "../dispatch/next-due.ts";
import { readIngestStatus } from "./ingest-status.ts";
import { findMismatchedDefaults } from "./processes.ts";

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
    ...(await readIngestStatus(tx)),
    mismatchedDefaults: await findMismatchedDefaults(tx),
    keyRotation: await readKeyRotation(tx),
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
  const oldest = (column: string) =>
    sql<number | null>`min(${sql.ref(column)}) filter (where status = 'active')`;

  // Materialized, so that a lane's queue is read once and not for each sum.
  const { oldestNew, oldestRetry, ...counts } = await tx.db
    .with(
      (named) => named("lanes").materialized(),
      (db) =>
        db
          .selectFrom("destinations")
          .innerJoin("destinationLanes", "destinationLanes.id", "destinations.laneId")
          .select([
            "status",
            "breaker",
            healthState(tx.now).as("healthState"),
            sql.raw(firstDue("new")).as("firstNew"),
            sql.raw(firstDue("retry")).as("firstRetry"),
          ])
          .where(visible(tx, "destinations")),
    )
    .selectFrom("lanes")
    .select([
      sql<number>`count(*)`.as("total"),
      count("status = 'paused'").as("paused"),
      count("status = 'disabled'").as("disabled"),
      count("status = 'active' and breaker <> 'closed'").as("openBreakers"),
      count("health_state = 'failing'").as("failing"),
      count("health_state = 'degraded'").as("degraded"),
      count("first_retry is not null").as("retrying"),
      oldest("firstNew").as("oldestNew"),
      oldest("firstRetry").as("oldestRetry"),
    ])
    .executeTakeFirstOrThrow();

  const oldestDueAt = Math.min(oldestNew ?? Infinity, oldestRetry ?? Infinity);
  return { ...counts, oldestDueAt: oldestDueAt === Infinity ? null : oldestDueAt };
}

async function countBacklog(tx: Transaction): Promise<number> {
  const lanes = tx.db
    .selectFrom("destinations")
    .select("laneId")
    .where(visible(tx, "destinations"));
  const { count } = await tx.db
    .selectFrom("deliveryQueue")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .$if(tx.principal.tenant !== null, (query) => query.where("laneId", "in", lanes))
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
