import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Database } from "better-sqlite3";
import { printable, ReknockError } from "../../model/errors.ts";
import type { Logger } from "../../model/logger.ts";
import { writeSnapshot } from "./backup.ts";
import { checkpoint } from "./checkpoint.ts";
import type { LostFile } from "./file-identity.ts";

const CHECKPOINT_TIMEOUT_MS = 5000;
const CHECKPOINT_PAUSE_MS = 10;

export interface Rescue {
  /** Null if the database file is in place and holds everything. */
  copy: string | null;
}

/** Saves the data of a connection whose files are no longer at their paths. */
export function rescue(connection: Database, lost: LostFile[]): Rescue {
  // A new -wal or -shm file is another program's. Its locks and ours do not see each other, so a
  // checkpoint could damage the database.
  const isShared = lost.some(({ role, how }) => role !== "main" && how === "replaced");
  // This also keeps the old log from being applied to a file that has replaced the database.
  const isLogEmpty = !isShared && tryEmptyLog(connection);

  if (isLogEmpty && !lost.some(({ role }) => role === "main")) return { copy: null };
  return { copy: writeCopy(connection) };
}

/** Keeps a start from creating an empty database beside the rescued copy of a deleted one. */
export function checkForRescuedCopy(database: string, logger: Logger): void {
  const copy = findCopies(database).at(-1);
  if (!copy) return;

  const saved = `A gateway lost the database's files, and saved its data in "${printable(copy)}".`;
  if (existsSync(database)) {
    const remedy =
      "Restore that copy as you would a backup, which drops any event accepted since, or delete it.";
    logger.warn({ copy }, `${saved} ${remedy}`);
    return;
  }
  throw new ReknockError(
    "invalid_configuration",
    `${saved} Move that copy to "${printable(database)}", or delete it to start with no data.`,
  );
}

/** Retries, because a checkpoint fails at once while another gateway on this file is making one. */
function tryEmptyLog(connection: Database): boolean {
  const deadline = performance.now() + CHECKPOINT_TIMEOUT_MS;
  try {
    while (checkpoint(connection, "truncate").busy) {
      if (performance.now() > deadline) return false;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, CHECKPOINT_PAUSE_MS);
    }
    return true;
  } catch {
    return false;
  }
}

/** Writes to the first folder that takes the copy, since the database's own may be gone. */
function writeCopy(connection: Database): string {
  const database = connection.name;
  const time = new Date().toISOString().replace(/[-:.]/g, "");
  const errors: unknown[] = [];

  for (const folder of [dirname(database), dirname(dirname(database)), tmpdir()]) {
    const copy = join(folder, `${prefixOf(database)}${time}`);
    try {
      writeSnapshot(connection, copy);
      return copy;
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors.at(-1);
}

/** The copies beside the database, oldest first. */
function findCopies(database: string): string[] {
  const folder = dirname(database);
  try {
    return readdirSync(folder)
      .filter((name) => name.startsWith(prefixOf(database)) && name.endsWith("Z"))
      .sort()
      .map((name) => join(folder, name));
  } catch {
    // Opening the database explains what is wrong with its folder.
    return [];
  }
}

/** The name does not begin with the database's, so that `rm reknock.db*` spares the copy. */
function prefixOf(database: string): string {
  return `rescued-${basename(database)}-`;
}
