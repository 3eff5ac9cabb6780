import { sql } from "kysely";
import type { Status } from "../../model/status.ts";
import { formatTime } from "../../model/time.ts";
import { DEAD_REASONS } from "../../policy/decision.ts";
import { firstDue } from "../queue/fronts.ts";
import type { Session } from "../session.ts";
import { visible } from "../visibility.ts";

/** The figures of the whole gateway, or of what a portal sees of it. */
export async function readStatus(session: Session): Promise<Status> {
  const { oldestDueAt, ...destinations } = await sumUpLanes(session);
  return {
    backlog: await countBacklog(session),
    oldestDueAt:
      oldestDueAt !== null && oldestDueAt <= session.now ? formatTime(oldestDueAt) : null,
    deadLetters: await countDeadLetters(session),
    destinations,
    time: formatTime(session.now),
  };
}

async function sumUpLanes(session: Session) {
  const count = (condition: string) => sql<number>`count(*) filter (where ${sql.raw(condition)})`;
  const oldest = (stage: "new" | "retry") =>
    sql<number | null>`min(${sql.raw(firstDue(stage))}) filter (where status = 'active')`;

  const { oldestNew, oldestRetry, ...counts } = await session.db
    .selectFrom("destinations")
    .innerJoin("lanes", "lanes.id", "destinations.laneId")
    .select([
      sql<number>`count(*)`.as("total"),
      count("status = 'paused'").as("paused"),
      count("status = 'disabled'").as("disabled"),
      count("status = 'active' and breaker <> 'closed'").as("openBreakers"),
      oldest("new").as("oldestNew"),
      oldest("retry").as("oldestRetry"),
    ])
    .where(visible(session, "destinations"))
    .executeTakeFirstOrThrow();

  const oldestDueAt = Math.min(oldestNew ?? Infinity, oldestRetry ?? Infinity);
  return { ...counts, oldestDueAt: oldestDueAt === Infinity ? null : oldestDueAt };
}

async function countBacklog(session: Session): Promise<number> {
  const lanes = session.db
    .selectFrom("destinations")
    .select("laneId")
    .where(visible(session, "destinations"));
  const { count } = await session.db
    .selectFrom("queue")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .$if(session.portal !== null, (query) => query.where("laneId", "in", lanes))
    .executeTakeFirstOrThrow();
  return count;
}

async function countDeadLetters(session: Session): Promise<Status["deadLetters"]> {
  const rows = await session.db
    .selectFrom("deliveries")
    .select((eb) => ["reason", eb.fn.countAll<number>().as("count")] as const)
    .where("reason", "is not", null)
    .where(visible(session, "deliveries"))
    .groupBy("reason")
    .execute();

  const counts = new Map(rows.map(({ reason, count }) => [reason, count]));
  const entries = DEAD_REASONS.map((reason) => [reason, counts.get(reason) ?? 0]);
  return Object.fromEntries(entries);
}
