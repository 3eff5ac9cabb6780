import type { Database } from "better-sqlite3";
import { quote } from "../../model/errors.ts";
import { freeBytes } from "../../model/free-bytes.ts";
import type { Connection } from "../postgres/connection.ts";
import { inBatches } from "./batches.ts";
import { hashRow, readChecksum } from "./checksum.ts";
import { lastSerial, readRows } from "./source-tables.ts";
import { cannotCopy, identifier, type Table } from "./table.ts";
import { dropIndexes, insertRows, setSequence } from "./target-tables.ts";

/** Is told the current activity, and how many more rows have been copied. */
export type OnStep = (activity: string, newRows?: number) => void;

/** Fills an empty table with the source's `rowCount` rows, and checks what PostgreSQL has stored. */
export async function copyTable(
  source: Database,
  target: Connection,
  table: Table,
  rowCount: number,
  onStep: OnStep,
): Promise<void> {
  onStep(`Copying ${table.name}`);
  const indexes = await dropIndexes(target, table);
  const checksum = await copyRows(source, target, table, onStep);

  for (const statement of indexes) {
    onStep(`Indexing ${table.name}`);
    await target.query(statement);
  }
  await target.query(`analyze ${identifier(table.name)}`);

  onStep(`Checking ${table.name}`);
  const stored = await readChecksum(target, table);
  if (stored.rows !== rowCount || stored.checksum !== checksum) {
    throw cannotCopy(
      `the table ${quote(table.name)} differs after copying, so nothing was kept. The file has ` +
        `${rowCount} rows and PostgreSQL had ${stored.rows}. Run "pragma integrity_check" on the ` +
        "file, and check that no trigger in PostgreSQL changes new rows.",
    );
  }
}

/** Also for an empty table, whose deleted rows' numbers must not be given again. */
export async function copySequence(source: Database, target: Connection, table: Table) {
  const last = lastSerial(source, table.name);
  if (last) await setSequence(target, table, last);
}

/** Returns the checksum of the rows as they were read. */
async function copyRows(source: Database, target: Connection, table: Table, onStep: OnStep) {
  let checksum = 0n;
  for (const batch of inBatches(readRows(source, table))) {
    for (const row of batch) checksum += hashRow(row);
    await insertRows(target, table, batch);
    for (const row of batch) row.filter(Buffer.isBuffer).forEach(freeBytes);
    onStep(`Copying ${table.name}`, batch.length);
  }
  return checksum;
}
