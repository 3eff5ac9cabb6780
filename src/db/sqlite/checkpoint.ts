import type { Database } from "better-sqlite3";

export interface Checkpoint {
  /** 1 if another connection kept it from finishing. */
  busy: number;
  /** How many pages the write-ahead log holds, and how many of them are in the database file. */
  log: number;
  checkpointed: number;
}

/** Copies the write-ahead log into the database file. `truncate` waits for readers to finish. */
export function checkpoint(connection: Database, mode: "passive" | "truncate"): Checkpoint {
  // The driver does not know a statement's row type.
  return connection.prepare(`pragma wal_checkpoint(${mode})`).get() as Checkpoint;
}
