import type { Database } from "better-sqlite3";

/** Small steps let other writes run in between, and fit in the WAL on a nearly full disk. */
const PAGES_PER_STEP = 500;

/** Returns some free pages to the file system, and says whether more are left. */
export function shrinkStep(connection: Database, keptShare: number): boolean {
  const read = (name: string) => Number(connection.pragma(name, { simple: true }));
  const spare = Math.floor(read("freelist_count") - keptShare * read("page_count"));

  if (spare > 0) connection.exec(`pragma incremental_vacuum(${Math.min(spare, PAGES_PER_STEP)})`);
  // A file that was rebuilt by hand without `auto_vacuum` gives up no pages.
  if (spare > PAGES_PER_STEP && read("auto_vacuum") !== 0) return true;

  // The file shrinks only at a checkpoint. A truncating checkpoint also waits for readers.
  connection.pragma(`wal_checkpoint(${keptShare === 0 ? "truncate" : "passive"})`);
  return false;
}

/**
 * Rebuilds the file. Page splits leave old copies of rows, which `secure_delete` does not erase.
 */
export function rewrite(connection: Database): void {
  connection.exec("vacuum");
  connection.pragma("wal_checkpoint(truncate)");
}
