import { isUtf8 } from "node:buffer";
import type { Database } from "better-sqlite3";
import { quote } from "../../model/errors.ts";
import { type Column, cannotCopy, identifier, type Row, type Table } from "./table.ts";

/** By PostgreSQL's type. Any other column is read as text. */
const READ_AS: Record<string, string> = { bytea: "blob", "double precision": "real" };

export function listSourceTables(source: Database): string[] {
  const query = "select name from sqlite_schema where type = 'table' and name not like 'sqlite%'";
  return source.prepare<[], string>(query).pluck().all();
}

/** `table` is the target's, in the format that the source claims to have. */
export function assertSameColumns(source: Database, table: Table): void {
  const expected = table.columns.map(({ name }) => name);
  const found = listColumns(source, table.name);
  const missing = expected.find((name) => !found.includes(name));
  const unknown = found.find((name) => !expected.includes(name));

  if (missing) {
    throw cannotCopy(
      `the file lacks the column ${quote(`${table.name}.${missing}`)}. ` +
        "Copy it with the version of Reknock that wrote it.",
    );
  }
  if (unknown) {
    throw cannotCopy(
      `this version does not know the column ${quote(`${table.name}.${unknown}`)}. ` +
        "Copy the file with the version of Reknock that wrote it, or drop that column.",
    );
  }
}

/** Applications write the outbox, and SQLite lets them store any bytes as text. */
export function assertOutboxIsText(source: Database): void {
  source.function("is_text", (bytes: Buffer | null) =>
    Number(bytes === null || (isUtf8(bytes) && !bytes.includes(0))),
  );

  for (const column of listColumns(source, "outbox")) {
    const query = `
      select cast(id as text) from outbox where not is_text(cast(${identifier(column)} as blob))`;
    const id = source.prepare<[], string>(query).pluck().get();
    if (id === undefined) continue;

    throw cannotCopy(
      `the ${quote(column)} of the outbox row with the id ${id} has a NUL or is not UTF-8, which ` +
        "PostgreSQL cannot store as text. Correct or delete that row, then copy again.",
    );
  }
}

export function countRows(source: Database, table: string): number {
  const query = `select count(*) from ${identifier(table)}`;
  return Number(source.prepare(query).pluck().get());
}

export function readRows(source: Database, { name, columns }: Table): Iterable<Row> {
  const query = `select ${columns.map(readColumn)} from ${identifier(name)}`;
  return source.prepare<[], Row>(query).raw().iterate();
}

/** The highest number that a table has ever given, also to a row that has since been deleted. */
export function lastSerial(source: Database, table: string): string | undefined {
  const query = "select cast(seq as text) from sqlite_sequence where name = ? and seq > 0";
  return source.prepare<[string], string>(query).pluck().get(table);
}

function listColumns(source: Database, table: string): string[] {
  const query = "select name from pragma_table_info(?)";
  return source.prepare<[string], string>(query).pluck().all(table);
}

function readColumn({ name, type }: Column): string {
  return `cast(${identifier(name)} as ${READ_AS[type] ?? "text"})`;
}
