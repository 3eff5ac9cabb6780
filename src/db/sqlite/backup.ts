import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Database } from "better-sqlite3";
import { codeOf, messageOf, printable, ReknockError } from "../../model/errors.ts";
import { openAsItIs } from "./file.ts";

/**
 * Writes a consistent snapshot of a database that may be in use. SQLite's page-by-page backup would
 * start again at every write, and so never finish on a busy gateway.
 */
export function backUp(database: string, file: string): void {
  if (existsSync(file)) throw cannotWrite(file, "it already exists. Choose another name.");

  const connection = openAsItIs(database);
  try {
    writeSnapshot(connection, file);
  } catch (error) {
    throw cannotWrite(file, remedyFor(error));
  } finally {
    connection.close();
  }
}

/** Writes all that the connection sees to a new file, and syncs it. */
export function writeSnapshot(connection: Database, file: string): void {
  // The file gets its final name only when complete, so a broken backup cannot look like a good
  // one.
  const partial = `${file}.${process.pid}.partial`;
  try {
    const descriptor = openSync(partial, "wx", 0o600);
    try {
      connection.prepare("vacuum into ?").run(partial);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(partial, file);
    syncFolder(dirname(file));
  } catch (error) {
    if (existsSync(partial)) rmSync(partial);
    throw error;
  }
}

/** Without this, a power cut could take back the rename. */
function syncFolder(folder: string): void {
  try {
    const descriptor = openSync(folder, "r");
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // Windows and some network disks cannot sync a folder, and the backup is whole all the same.
  }
}

function remedyFor(error: unknown): string {
  const code = codeOf(error);
  if (code === "ENOENT" || code === "ENOTDIR") return "its folder does not exist. Create it.";
  if (code === "SQLITE_FULL" || code === "ENOSPC") return "the disk is full. Choose another.";
  return `${messageOf(error)}. Check that this user may write there, and that the disk has room.`;
}

function cannotWrite(file: string, because: string): ReknockError {
  const message = `Cannot write the backup "${printable(file)}": ${because}`;
  return new ReknockError("invalid_configuration", message);
}
