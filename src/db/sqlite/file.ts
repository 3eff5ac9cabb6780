import { existsSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { codeOf, messageOf, printable, ReknockError } from "../../model/errors.ts";
import type { UpgradeLog } from "../migrations/migrations.ts";
import {
  assertNotNewer,
  CURRENT_FORMAT,
  logUpgraded,
  migrationScripts,
} from "../migrations/migrations.ts";
import type { Ddl } from "../migrations/step.ts";

/** "Rknk": marks the file as ours. */
const APPLICATION_ID = 0x526b6e6b;

/** The write-ahead log is cut back to this size whenever SQLite starts to reuse it. */
export const WAL_SIZE_LIMIT = 64 * 1024 * 1024;

const WAL_SWITCH_TIMEOUT_MS = 5000;
const SWITCH_PAUSE_MS = 10;

const DDL: Ddl = {
  key: "text",
  bytes: "blob",
  serialPrimaryKey: "integer primary key autoincrement",
  narrow: "without rowid",
  churning: "without rowid",
};

/** Opens a database for writing, creating and migrating it as needed. */
export function openForWriting(
  path: string,
  mustExist: boolean,
  log: UpgradeLog = () => {},
): Database.Database {
  return open(path, mustExist, (connection) => prepare(connection, log));
}

/** Opens an existing database of any version, and changes nothing in it. */
export function openAsItIs(path: string): Database.Database {
  return open(path, true, (connection) => {
    if (isEmpty(connection)) throw cannotOpen(path, "it is empty. Check --database.");
  });
}

export function openForReading(path: string): Database.Database {
  return new Database(path, { readonly: true });
}

function open(
  path: string,
  mustExist: boolean,
  setUp: (connection: Database.Database) => void,
): Database.Database {
  let connection: Database.Database | undefined;
  try {
    ensureFile(path, mustExist);
    connection = new Database(path);
    if (
      !isEmpty(connection) &&
      connection.pragma("application_id", { simple: true }) !== APPLICATION_ID
    ) {
      throw cannotOpen(path, "it belongs to another program. Give --database a file of its own.");
    }
    setUp(connection);
    return connection;
  } catch (error) {
    connection?.close();
    throw error instanceof ReknockError ? error : cannotOpen(path, remedyFor(error));
  }
}

function isEmpty(connection: Database.Database): boolean {
  return connection.prepare("select 1 from sqlite_schema").get() === undefined;
}

function ensureFile(path: string, mustExist: boolean): void {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw cannotOpen(path, "it is a folder. Give --database the path of a file inside it.");
  }
  if (existsSync(path)) return;
  if (mustExist) throw cannotOpen(path, "there is no such file. Check --database.");
  if (!existsSync(dirname(path))) {
    throw cannotOpen(path, "its folder does not exist. Create it, or change --database.");
  }

  // The file will hold secrets. SQLite gives its -wal and -shm files the same permissions.
  writeFileSync(path, "", { flag: "a", mode: 0o600 });
}

/** Returns a function that reads the database's format, cheaply enough for every transaction. */
export function formatReader(connection: Database.Database): () => number {
  const statement = connection.prepare("pragma user_version").pluck();
  return () => Number(statement.get());
}

function prepare(connection: Database.Database, log: UpgradeLog): void {
  const readFormat = formatReader(connection);
  // Check the format first, so that a database from a newer version is refused unchanged.
  assertNotNewer(readFormat());

  if (isEmpty(connection)) connection.pragma("auto_vacuum = incremental");
  switchToWal(connection);
  // The driver's default in WAL mode does not sync commits.
  connection.pragma("synchronous = full");
  connection.pragma("fullfsync = on");
  // Overwrites what is deleted wherever that costs no further write.
  connection.pragma("secure_delete = fast");
  // With rarer checkpoints, a page that is rewritten many times is copied out of the WAL less
  // often.
  connection.pragma("wal_autocheckpoint = 8000");
  connection.pragma(`journal_size_limit = ${WAL_SIZE_LIMIT}`);
  if (readFormat() === CURRENT_FORMAT) return;

  const migrate = connection.transaction(() => {
    // Read the format again under the write lock: another process may have migrated meanwhile.
    const format = readFormat();
    assertNotNewer(format);
    for (const script of migrationScripts(format, DDL, log)) connection.exec(script);
    connection.pragma(`application_id = ${APPLICATION_ID}`);
    connection.pragma(`user_version = ${CURRENT_FORMAT}`);
    return format;
  });
  logUpgraded(migrate.immediate(), log);
}

/** Retries the switch to WAL mode, because SQLite ignores its busy timeout for this pragma. */
function switchToWal(connection: Database.Database): void {
  const deadline = performance.now() + WAL_SWITCH_TIMEOUT_MS;
  for (;;) {
    try {
      connection.pragma("journal_mode = wal");
      return;
    } catch (error) {
      if (!codeOf(error).startsWith("SQLITE_BUSY") || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SWITCH_PAUSE_MS);
    }
  }
}

function remedyFor(error: unknown): string {
  const code = codeOf(error);
  if (code === "SQLITE_NOTADB") return "it is not a SQLite file. Check --database.";
  if (code.startsWith("SQLITE_CORRUPT")) return "it is damaged. Restore it from a backup.";
  if (code.startsWith("SQLITE_BUSY")) return "another program has it locked. Stop that program.";
  if (/^(SQLITE_FULL|ENOSPC|SQLITE_IOERR)/.test(code)) {
    return "the disk is full or failing. Free some space, and start again.";
  }
  return `${messageOf(error)}. Check --database, and that this user may write the file and its folder.`;
}

function cannotOpen(path: string, because: string): ReknockError {
  const message = `Cannot open the database "${printable(path)}": ${because}`;
  return new ReknockError("invalid_configuration", message);
}
