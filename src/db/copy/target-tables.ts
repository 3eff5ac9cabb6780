import { DURABLE } from "../postgres/begin.ts";
import type { Connection } from "../postgres/connection.ts";
import { beginMigration, migrateTo } from "../postgres/migrate.ts";
import { cannotCopy, identifier, type Row, type Table } from "./table.ts";

/** Limits that an administrator set for ordinary queries would end a long copy. */
const LIFT_TIMEOUTS = `
  select set_config(name, '0', true) from pg_settings
  where name in ('statement_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout')`;

const TABLES = `
  select relname as name, json_agg(json_build_object(
    'name', attname,
    'type', format_type(atttypid, null),
    'sequence', pg_get_serial_sequence(attrelid::regclass::text, attname)
  ) order by attnum) as columns
  from pg_attribute join pg_class on pg_class.oid = attrelid
  where relnamespace = 'reknock'::regnamespace and relkind = 'r' and relname <> 'schema_version'
    and attnum > 0 and not attisdropped
  group by relname order by relname`;

const PLAIN_INDEXES = `
  select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as definition
  from pg_index where indrelid = $1::regclass and not indisunique`;

/** Begins the copy's one transaction, and creates the tables of `format` in it. */
export async function createTargetTables(target: Connection, format: number): Promise<Table[]> {
  await beginMigration(target);
  await target.query(`${LIFT_TIMEOUTS}; select ${DURABLE}`);
  await assertEmpty(target);
  await migrateTo(target, format, false, () => {});
  return (await target.query(TABLES)).rows;
}

/** Returns the statements that make them again, which is faster than updating them for each row. */
export async function dropIndexes(target: Connection, table: Table): Promise<string[]> {
  const { rows } = await target.query(PLAIN_INDEXES, [identifier(table.name)]);
  for (const { name } of rows) await target.query(`drop index ${name}`);
  return rows.map(({ definition }) => definition);
}

export async function insertRows(target: Connection, table: Table, rows: Row[]): Promise<void> {
  const { name, columns } = table;
  const names = columns.map((column) => identifier(column.name));
  const insert = `insert into ${identifier(name)} (${names}) overriding system value`;

  // The driver sends bytes in an array as hexadecimal text, and a lone value as it is.
  if (rows.length === 1) {
    await target.query(`${insert} values (${columns.map((_, at) => `$${at + 1}`)})`, rows[0]);
    return;
  }
  const arrays = columns.map(({ type }, at) => `unnest($${at + 1}::${type}[])`);
  const values = columns.map((_, at) => rows.map((row) => row[at]));
  await target.query(`${insert} select ${arrays}`, values);
}

export async function setSequence(target: Connection, table: Table, last: string): Promise<void> {
  for (const { sequence } of table.columns) {
    if (sequence) await target.query("select setval($1, $2)", [sequence, last]);
  }
}

async function assertEmpty(target: Connection): Promise<void> {
  const { rowCount } = await target.query("select from pg_tables where schemaname = 'reknock'");
  if (rowCount === 0) return;

  throw cannotCopy(
    'the target is not empty: its schema "reknock" has tables, as it does once a gateway has ' +
      "started on it or a copy has finished. Give --to another database. Or, if nothing in those " +
      'tables is needed, stop the gateways that use them and run "drop schema reknock cascade".',
  );
}
