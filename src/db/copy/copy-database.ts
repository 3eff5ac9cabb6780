import type { Database } from "better-sqlite3";
import { codeOf, messageOf, printable, ReknockError } from "../../model/errors.ts";
import type { Logger } from "../../model/logger.ts";
import { CURRENT_FORMAT } from "../migrations/migrations.ts";
import type { Connection } from "../postgres/connection.ts";
import { Connector } from "../postgres/connector.ts";
import { migrateTo } from "../postgres/migrate.ts";
import { Pool } from "../postgres/pool.ts";
import { explainStartError } from "../postgres/start-errors.ts";
import { formatReader } from "../sqlite/file.ts";
import { copySequence, copyTable, type OnStep } from "./copy-table.ts";
import { lockSourceFile } from "./source-file.ts";
import {
  assertOutboxIsText,
  assertSameColumns,
  countRows,
  listSourceTables,
} from "./source-tables.ts";
import { cannotCopy, type Table } from "./table.ts";
import { createTargetTables } from "./target-tables.ts";

export interface CopyProgress {
  activity: string;
  copiedRows: number;
  totalRows: number;
}

export interface CopyResult {
  rows: number;
  /** Tables of the file that are not Reknock's. */
  skippedTables: string[];
}

/**
 * Copies a SQLite file into PostgreSQL in one transaction, so a kill leaves the target empty. The
 * rows go into tables of the file's own format, which are then upgraded: the file never is.
 */
export async function copyDatabase(
  path: string,
  url: string,
  logger: Logger,
  onProgress: (progress: CopyProgress) => void,
): Promise<CopyResult> {
  const pool = new Pool(new Connector(url, logger), 1);
  const source = lockSourceFile(path);
  const format = formatReader(source)();
  const progress = { activity: "", copiedRows: 0, totalRows: 0 };

  try {
    return await pool.transact(async (target) => {
      const tables = await createTargetTables(target, format);
      const result = await copyTables(source, target, tables, progress, onProgress);
      await migrateTo(target, CURRENT_FORMAT, true, (activity) => {
        onProgress(Object.assign(progress, { activity }));
      });
      progress.activity = "Committing";
      return result;
    });
  } catch (error) {
    throw explainFailure(error, progress.activity);
  } finally {
    source.close();
    await pool.close();
  }
}

async function copyTables(
  source: Database,
  target: Connection,
  tables: Table[],
  progress: CopyProgress,
  onProgress: (progress: CopyProgress) => void,
): Promise<CopyResult> {
  const onStep: OnStep = (activity, newRows = 0) => {
    progress.activity = activity;
    progress.copiedRows += newRows;
    onProgress(progress);
  };

  for (const table of tables) assertSameColumns(source, table);
  assertOutboxIsText(source);
  const counted = tables.map((table) => ({ table, rows: countRows(source, table.name) }));
  progress.totalRows = counted.reduce((sum, { rows }) => sum + rows, 0);

  for (const { table, rows } of counted) {
    if (rows > 0) await copyTable(source, target, table, rows, onStep);
    await copySequence(source, target, table);
  }

  const isCopied = (name: string) => tables.some((table) => table.name === name);
  const skippedTables = listSourceTables(source).filter((name) => !isCopied(name));
  return { rows: progress.copiedRows, skippedTables };
}

/** `activity` is empty until the first row is about to be copied. */
function explainFailure(error: unknown, activity: string): ReknockError {
  if (error instanceof ReknockError && error.code === "invalid_configuration") return error;
  if (codeOf(error).startsWith("SQLITE_")) {
    return cannotCopy(
      `reading the file failed (${messageOf(error)}). Check its disk, or copy from a backup.`,
    );
  }
  if (activity === "") return explainStartError(error);

  const cause = error instanceof Error ? (error.cause ?? error) : error;
  // Class 22 is a value that does not fit its column, and 23 a broken constraint.
  const remedy = /^2[23]/.test(codeOf(cause))
    ? "Correct that value in the file"
    : "Check the server and its log";
  return cannotCopy(
    `PostgreSQL failed at the step "${activity}" (${printable(messageOf(cause))}). ` +
      `${remedy}, then copy again. A copy that did not finish leaves the target empty.`,
  );
}
