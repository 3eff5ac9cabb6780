import type { QueryResult } from "pg";
import type { Mode } from "../operations.ts";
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
};

/** An acknowledgement means "on disk", whatever the server's default. Stricter levels are kept. */
const DURABLE = `
  select set_config('synchronous_commit', 'on', true)
  where current_setting('synchronous_commit') = 'off'`;

const NOW = "select floor(extract(epoch from clock_timestamp()) * 1000)::bigint as now";

const READ_ONLY = "begin isolation level repeatable read read only";

const OPENINGS: Record<Mode, string> = {
  write: script("begin isolation level read committed", { ...ALWAYS, ...BY_INDEX_ONLY }, DURABLE),
  lookup: script(READ_ONLY, ALWAYS),
  poll: script(READ_ONLY, { ...ALWAYS, ...BY_INDEX_ONLY }),
  browse: script(READ_ONLY, ALWAYS),
};

/** Begins a transaction in one round trip, and returns the database's time. */
export async function begin({ query }: Connection, mode: Mode): Promise<number> {
  // A script of several statements has a list of results.
  const results: QueryResult[] = [await query(OPENINGS[mode])].flat();
  return results.at(-1)?.rows[0].now;
}

function script(opening: string, settings: object, ...more: string[]): string {
  const sets = Object.entries(settings).map(([name, value]) => `set local ${name} = '${value}'`);
  return [opening, ...sets, ...more, NOW].join("; ");
}
