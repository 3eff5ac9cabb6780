import { sql } from "kysely";
import type { Transaction } from "../../db/transaction.ts";
import type { Status } from "../../model/status.ts";
import { visible } from "../access/confinement.ts";
import { sourceState } from "../ingest/source-state.ts";

/** The outbox is searched for rows that were set aside until this many waiting rows have passed. */
const MAX_WAITING_ROWS_READ = 1000;

/** The troubles that keep events from becoming deliveries. The outbox is the operator's alone. */
export async function readIngestStatus(
  tx: Transaction,
): Promise<Pick<Status, "sources" | "outbox">> {
  const outbox =
    tx.principal.tenant === null ? await findSetAside(tx) : { setAside: 0, lastProblem: null };
  return { sources: await countTroubledSources(tx), outbox };
}

async function countTroubledSources(tx: Transaction): Promise<Status["sources"]> {
  const { db, now } = tx;
  const rows = await db
    .selectFrom("inboundSources")
    .select((eb) => [sourceState(now).as("state"), eb.fn.countAll<number>().as("count")])
    .where(visible(tx, "sources"))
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
