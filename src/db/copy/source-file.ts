import { accessSync, constants } from "node:fs";
import type { Database } from "better-sqlite3";
import { codeOf, printable } from "../../model/errors.ts";
import { CURRENT_FORMAT } from "../migrations/migrations.ts";
import { formatReader, openAsItIs } from "../sqlite/file.ts";
import { cannotCopy } from "./table.ts";

const LOCK_TIMEOUT_MS = 1000;

/**
 * Opens the file to copy, without upgrading it, and keeps every other program out until it is
 * closed. A gateway of any version holds a shared lock while it runs, even when it is idle.
 */
export function lockSourceFile(path: string): Database {
  const source = openAsItIs(path);
  try {
    assertKnownFormat(source);
    assertLockable(source);
    source.pragma(`busy_timeout = ${LOCK_TIMEOUT_MS}`);
    source.pragma("locking_mode = exclusive");
    source.exec("begin exclusive");
    return source;
  } catch (error) {
    source.close();
    if (!codeOf(error).startsWith("SQLITE_BUSY")) throw error;
    throw cannotCopy(
      `a gateway or another program has "${printable(path)}" open, and what it writes would be ` +
        "left behind. Stop the gateway and any application that uses its outbox, then copy again.",
    );
  }
}

function assertKnownFormat(source: Database): void {
  const format = formatReader(source)();
  if (format <= CURRENT_FORMAT) return;

  throw cannotCopy(
    `a newer version of Reknock wrote the file, in format ${format}. Copy it with that version.`,
  );
}

/** SQLite takes no exclusive lock on a read-only file. A backup needs none: it is not in WAL mode. */
function assertLockable(source: Database): void {
  if (source.pragma("journal_mode", { simple: true }) !== "wal") return;

  try {
    accessSync(source.name, constants.W_OK);
  } catch {
    throw cannotCopy(
      `this user may not write "${printable(source.name)}", so cannot lock out a running ` +
        "gateway. Run the command as the gateway's user.",
    );
  }
}
