import type { Database } from "better-sqlite3";

/** Few enough that other writes get their turn, and that a nearly full disk has room to log them. */
const PAGES_PER_STEP = 500;

/** Cuts some free pages off the file, and says whether there are more to cut. */
export function shrinkStep(connection: Database, keptShare: number): boolean {
  const read = (name: string) => Number(connection.pragma(name, { simple: true }));
  const spare = Math.floor(read("freelist_count") - keptShare * read("page_count"));

  if (spare > 0) connection.exec(`pragma incremental_vacuum(${Math.min(spare, PAGES_PER_STEP)})`);
  // A file that was rebuilt by hand without `auto_vacuum` gives up no pages.
  if (spare > PAGES_PER_STEP && read("auto_vacuum") !== 0) return true;

  // The file is cut only when the log is folded into it. Truncating the log waits for readers.
  connection.pragma(`wal_checkpoint(${keptShare === 0 ? "truncate" : "passive"})`);
  return false;
}

/** Moving rows between pages leaves stray copies, which even `secure_delete` does not overwrite. */
export function rewrite(connection: Database): void {
  connection.exec("vacuum");
  connection.pragma("wal_checkpoint(truncate)");
}
