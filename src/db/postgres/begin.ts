import type { Mode } from "../engine.ts";
import type { Connection } from "./connection.ts";

// Every setting is local to its transaction, so that PgBouncer may hand the connection on.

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
 * A queue goes from empty to a million rows faster than its statistics follow. Each of these
 * statements is meant to walk an index, so the planner is left no other way.
 */
const BY_INDEX_ONLY = {
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_sort: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  // With no choice left to make, planning each run again would be wasted.
  plan_cache_mode: "force_generic_plan",
};

const BROWSING = {
  // A summary that took every core would hold up deliveries.
  max_parallel_workers_per_gather: 0,
  // At the default of 4, a filtered page walks all ids from the newest in place of the filter's own
  // index. Dead letters come in stretches, so that walk can be long.
  random_page_cost: 1.1,
};

/** An acknowledgement means "on disk", whatever the server's default. Stricter levels are kept. */
const DURABLE = `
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

/** Begins a transaction in one round trip, and returns the database's time. */
export async function begin(connection: Connection, mode: Mode): Promise<number> {
  const [opening, settings] = OPENINGS[mode];
  connection.post(opening);
  const { rows } = await connection.prepared(settings, []);
  return Number(rows[0]?.[0]);
}

function setUp(settings: object, ...more: string[]): string {
  const sets = Object.entries(settings).map(
    ([name, value]) => `set_config('${name}', '${value}', true)`,
  );
  return `select ${NOW}, concat(${[...sets, ...more]})`;
}
