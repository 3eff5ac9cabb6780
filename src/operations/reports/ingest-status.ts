import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import type { Status } from "../../model/status.ts";
import { sourceState } from "../ingest/source-state.ts";

/** The outbox is searched for rows that were set aside until this many waiting rows have passed. */
const MAX_WAITING_ROWS_READ = 1000;

/** The troubles that keep events from becoming deliveries. A tenant is told of none of them. */
export async function readIngestStatus(
  tx: Transaction,
): Promise<Pick<Status, "sources" | "outbox">> {
  if (tx.principal.tenant !== null) {
    return { sources: { refusing: 0, unrouted: 0 }, outbox: { setAside: 0, lastProblem: null } };
  }
  return { sources: await countTroubledSources(tx), outbox: await findSetAside(tx) };
}

async function countTroubledSources({ db, now }: Transaction): Promise<Status["sources"]> {
  const rows = await db
    .selectFrom("inboundSources")
    .select((eb) => [sourceState(now).as("state"), eb.fn.countAll<number>().as("count")])
    .groupBy(sql`1`)
    .execute();

  const counts = new Map(rows.map(({ state, count }) => [state, count]));
  return { refusing: counts.get("refusing") ?? 0, unrouted: counts.get("unrouted") ?? 0 };
}

/**
 * These rows have no index, because building one would block the applications that write to the
 * outbox. But rows are taken oldest first, so they lie before the waiting ones.
 */
async function findSetAside({ db }: Transaction): Promise<Status["outbox"]> {
  const end = await db
    .selectFrom("outbox")
    .select("id")
    .where("problem", "is", null)
    .orderBy("id")
    .limit(1)
    .offset(MAX_WAITING_ROWS_READ)
    .executeTakeFirst();
  const { setAside, lastId } = await db
    .selectFrom("outbox")
    .select((eb) => [eb.fn.countAll<number>().as("setAside"), eb.fn.max("id").as("lastId")])
    .where("problem", "is not", null)
    .where("id", "<", end?.id ?? Number.MAX_SAFE_INTEGER)
    .executeTakeFirstOrThrow();
  if (setAside === 0) return { setAside, lastProblem: null };

  const last = await db
    .selectFrom("outbox")
    .select("problem")
    .where("id", "=", lastId)
    .executeTakeFirst();
  return { setAside, lastProblem: last?.problem ?? null };
}
