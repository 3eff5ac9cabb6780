import type { Database } from "better-sqlite3";

/**
 * A step is bounded by time, because SQLite searches the whole list of free pages for each page that
 * it moves. Short steps let other writes run in between, and fit in the WAL on a nearly full disk.
 */
const STEP_MS = 3;
const PAGES_PER_STATEMENT = 8;

/** Returns some free pages to the file system, and says whether more are left. */
export function shrinkStep(connection: Database, keptShare: number): boolean {
  const read = (name: string) => Number(connection.pragma(name, { simple: true }));
  let spare = Math.floor(read("freelist_count") - keptShare * read("page_count"));
  // A file that was rebuilt by hand without `auto_vacuum` gives up no pages.
  if (spare <= 0 || read("auto_vacuum") === 0) return false;

  const vacuum = connection.transaction(() => {
    const endsAt = performance.now() + STEP_MS;
    do {
      connection.exec(`pragma incremental_vacuum(${Math.min(spare, PAGES_PER_STATEMENT)})`);
      spare -= PAGES_PER_STATEMENT;
    } while (spare > 0 && performance.now() < endsAt);
  });
  vacuum.immediate();
  return spare > 0;
}

/**
 * Rebuilds the file. Page splits leave old copies of rows, which `secure_delete` does not erase.
 */
export function rewrite(connection: Database): void {
  connection.exec("vacuum");
  connection.pragma("wal_checkpoint(truncate)");
}
