import type { Database } from "better-sqlite3";

/** Few enough that other writes get their turn, and that a nearly full disk has room to log them. */
const PAGES_PER_STEP = 500;

/** Cuts some free pages off the file, and says whether there are more to cut. */
export function shrinkStep(connection: Database, keptShare: number): boolean {
  const read = (name: string) => Number(connection.pragma(name, { simple: true }));
  const spare = Math.floor(read("freelist_count") - keptShare * read("page_count"));

  if (spare > 0) connection.exec(`pragma incremental_vacuum(${Math.min(spare, PAGES_PER_STEP)})`);
  if (spare > PAGES_PER_STEP) return true;

  // The file is cut only when the log is folded into it. Truncating the log waits for readers.
  connection.pragma(`wal_checkpoint(${keptShare === 0 ? "truncate" : "passive"})`);
  return false;
}
