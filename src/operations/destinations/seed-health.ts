import { sql } from "kysely";
import type { AttemptRow } from "../../db/rows/deliveries.ts";
import { ANY_TIME, type Transaction } from "../../db/transaction.ts";
import { describeFailure } from "../../model/explanation.ts";
import { recordDeath, recordFailure } from "../../policy/health.ts";
import { healthOf } from "../queue/lane-health.ts";
import { type LoadedLane, lockLanes, saveLanes } from "../queue/lanes.ts";

// Format 1 kept no record of health. After an upgrade, each lane gets one from its attempt history,
// so that a destination that was failing before is not healthy until its next three attempts.

const LANES_PER_STEP = 25;
/** How many of a lane's newest dead letters, and how many of its retries, are read. */
const DELIVERIES_PER_KIND = 10;

export async function findLanesWithoutHealth({ db }: Transaction): Promise<number[]> {
  const rows = await db
    .selectFrom("destinationLanes")
    .select("id")
    .where("health", "is", null)
    .limit(LANES_PER_STEP)
    .execute();
  return rows.map(({ id }) => id);
}

/** Skips the lanes that another transaction holds. */
export async function seedHealth(tx: Transaction, laneIds: number[]): Promise<void> {
  const lanes = (await lockLanes(tx, [], laneIds)).filter(({ stored }) => stored.health === null);
  for (const lane of lanes) await seedLane(tx, lane);
  await saveLanes(tx, lanes);
}

/** Only the failures since the last success are taken: the number of successes is not known. */
async function seedLane(tx: Transaction, lane: LoadedLane): Promise<void> {
  const record = healthOf(lane);
  record.lastSuccessAt = lane.state.lastSuccessAt ?? undefined;
  if (!lane.destination) return;

  const dead = await newestDeadLetters(tx, lane.destination.id);
  const retries = await tx.dialect.readQueueRanges([
    { laneId: lane.id, stage: "retry", dueBy: ANY_TIME, limit: DELIVERIES_PER_KIND },
  ]);
  const ids = [...dead.map(({ id }) => id), ...retries.map(({ deliveryId }) => deliveryId)];
  if (ids.length === 0) return;

  for (const attempt of await attemptsSince(tx, ids, record.lastSuccessAt ?? 0)) {
    const { startedAt, durationMs, statusCode, errorKind, errorMessage } = attempt;
    const message = describeFailure(statusCode, errorKind, errorMessage);
    const failure = { at: startedAt + durationMs, statusCode, errorKind, message };
    recordFailure(record, failure, { startedAt, isOvertaken: false });
  }
  if (dead.length > 0) recordDeath(record, Math.max(...dead.map((row) => row.finishedAt ?? 0)));
}

/** A deleted destination may have had the same id, so older deliveries are left out. */
function newestDeadLetters({ db }: Transaction, destinationId: string) {
  const createdAt = db.selectFrom("destinations").select("createdAt");
  return db
    .selectFrom((eb) =>
      eb
        .selectFrom("deliveries")
        .select(["id", "finishedAt"])
        .where("destinationId", "=", destinationId)
        .where("status", "=", sql.lit("dead"))
        .orderBy("id", "desc")
        .limit(DELIVERIES_PER_KIND)
        .as("newest"),
    )
    .selectAll()
    .where("finishedAt", ">=", createdAt.where("id", "=", destinationId))
    .execute();
}

function attemptsSince(
  { db, dialect }: Transaction,
  deliveryIds: string[],
  since: number,
): Promise<
  Pick<AttemptRow, "startedAt" | "durationMs" | "statusCode" | "errorKind" | "errorMessage">[]
> {
  return db
    .selectFrom("attempts")
    .select(["startedAt", "durationMs", "statusCode", "errorKind", "errorMessage"])
    .where(dialect.inList("deliveryId", deliveryIds))
    .where("startedAt", ">=", since)
    .where(sql<boolean>`coalesce(status_code, 0) not between 200 and 299`)
    .orderBy("startedAt")
    .execute();
}
