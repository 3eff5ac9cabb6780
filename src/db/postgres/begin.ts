import type { Mode } from "../engine.ts";
import { assertCurrentFormat } from "../migrations/migrations.ts";
import type { Connection } from "./connection.ts";

// Every setting here is local to its transaction, so that PgBouncer can reuse the connection.

export const STATEMENT_TIMEOUT_MS = 30_000;

const ALWAYS = {
  search_path: "reknock",
  statement_timeout: STATEMENT_TIMEOUT_MS,
  // Frees the lanes of a worker that froze in the middle of a transaction.
  idle_in_transaction_session_timeout: "5s",
  lock_timeout: "10s",
  jit: "off",
};

/**
 * Planner settings for writes and polls. The queue can grow from empty to a million rows before its
 * statistics are updated, and the planner would then scan it. These statements are all written for
 * an index, so every other plan is turned off.
 */
const BY_INDEX_ONLY = {
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_sort: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  // Only one plan is left, so planning each execution again would be wasted work.
  plan_cache_mode: "force_generic_plan",
};

const BROWSING = {
  // A parallel report could use every core, and so delay deliveries.
  max_parallel_workers_per_gather: 0,
  // At the default of 4, a filtered page scans all ids from the newest instead of using the
  // filter's index. Dead letters come in clusters, so that scan can be long.
  random_page_cost: 1.1,
};

/** Forces commits to be synced, whatever the server's default. A stricter level is kept. */
export const DURABLE = `
  set_config('synchronous_commit',
    replace(current_setting('synchronous_commit'), 'off', 'on'), true)`;

const NOW = "floor(extract(epoch from clock_timestamp()) * 1000)::bigint";

const READ_ONLY = "begin isolation level repeatable read read only";

const OPENINGS: Record<Mode, [begin: string, setUp: string]> = {
  write: ["begin isolation level read committed", setUp({ ...ALWAYS, ...BY_INDEX_ONLY }, DURABLE)],
  lookup: [READ_ONLY, setUp(ALWAYS)],
  poll: [READ_ONLY, setUp({ ...ALWAYS, ...BY_INDEX_ONLY })],
  browse: [READ_ONLY, setUp({ ...ALWAYS, ...BROWSING })],
};

/** Begins a transaction and checks the format, in one round trip. Returns the database's time. */
export async function begin(connection: Connection, mode: Mode): Promise<number> {
  const [opening, settings] = OPENINGS[mode];
  connection.post(opening);
  const { rows } = await connection.prepared(settings, []);
  const [now, format] = rows[0] ?? [];
  assertCurrentFormat(Number(format));
  return Number(now);
}

function setUp(settings: object, ...more: string[]): string {
  const sets = Object.entries(settings).map(
    ([name, value]) => `set_config('${name}', '${value}', true)`,
  );
  return `select ${NOW}, version, concat(${[...sets, ...more]}) from reknock.schema_version`;
}
