import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { inject, onTestFinished } from "vitest";

const postgresUrl = inject("postgresUrl");

/** The engine that this run of the suite is on. */
export const engine = postgresUrl ? "postgres" : "sqlite";

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "reknock-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An empty database that lasts for one test, as `--database` would name it. */
export function newDatabase() {
  return createDatabase("");
}

/** A database for a gateway to start on. On PostgreSQL it is a copy of one that is migrated. */
export function newGatewayDatabase() {
  return createDatabase(inject("postgresCopyOptions"));
}

async function createDatabase(postgresOptions) {
  if (engine === "sqlite") return join(temporaryFolder(), "reknock.db");

  const name = `reknock_test_${randomUUID().replaceAll("-", "")}`;
  await administer(`create database ${name} ${postgresOptions}`);
  onTestFinished(() => administer(`drop database ${name} with (force)`));
  return Object.assign(new URL(postgresUrl), { pathname: name }).href;
}

/** An application's own connection, on which the gateway's tables are `reknock.NAME`. */
export async function connectTo(database) {
  if (database.startsWith("postgres")) {
    const client = new pg.Client(database).on("error", () => {});
    await client.connect();
    onTestFinished(() => client.end());
    return async (text, values) => (await client.query(text, values)).rows;
  }

  const connection = new Sqlite(":memory:");
  connection.prepare("attach ? as reknock").run(database);
  onTestFinished(() => connection.close());
  return async (text, values = []) => {
    const statement = connection.prepare(text.replace(/\$\d+/g, "?"));
    return statement.reader ? statement.all(values) : statement.run(values);
  };
}

/**
 * What a copy of the database would show: SQLite's files byte for byte, or every row of PostgreSQL.
 * Closing a file drops this process's locks on it, so stop its gateways first.
 */
export async function storedText(database) {
  if (engine === "sqlite") {
    const files = [database, `${database}-wal`].filter(existsSync);
    return files.map((file) => readFileSync(file, "latin1")).join("\n");
  }

  const query = await connectTo(database);
  await query("set bytea_output = escape");
  const rows = [];
  for (const { tablename } of await query("select * from pg_tables where schemaname = 'reknock'")) {
    rows.push(...(await query(`select one::text from reknock.${tablename} one`)));
  }
  return rows.map(({ one }) => one).join("\n");
}

/** Makes inserts into a table fail where `condition` holds of the row `new`. Returns the undo. */
export function breakInserts(database, table, condition) {
  return breakWrites(database, "insert", table, condition);
}

/** The same for any `kind` of statement. */
export async function breakWrites(database, kind, table, condition = "true") {
  const query = await connectTo(database);
  if (engine === "sqlite") {
    await query(`create trigger reknock.broken before ${kind} on ${table} when ${condition}
      begin select raise(abort, 'broken on purpose'); end`);
    return () => query("drop trigger reknock.broken");
  }

  await query(`create function broken() returns trigger language plpgsql
    as 'begin raise exception ''broken on purpose''; end'`);
  await query(`create trigger broken before ${kind} on reknock.${table}
    for each row when (${condition}) execute function broken()`);
  return () => query("drop function broken cascade");
}

export async function administer(statement) {
  const client = new pg.Client(postgresUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** Marks a database as one that a much later version has migrated. */
export async function markAsNewer(database) {
  const query = await connectTo(database);
  await query(
    engine === "sqlite"
      ? "pragma reknock.user_version = 9999"
      : "update reknock.schema_version set version = 9999",
  );
}

/** An application's `insert` into the outbox. Columns are named as in SQL. */
export function insertInOutbox(query, columns) {
  const row = { type: "thing.happened", payload: "{}", ...columns };
  const places = Object.keys(row).map((_, index) => `$${index + 1}`);
  const text = `insert into reknock.outbox (${Object.keys(row)}) values (${places})`;
  return query(text, Object.values(row));
}

const COLUMNS = {
  sqlite: `
    select t.name as "table", c.name, lower(c.type) as type, not (c."notnull" or c.pk) as nullable
    from reknock.sqlite_schema t, pragma_table_info(t.name, 'reknock') c
    where t.type = 'table' and t.name not like 'sqlite%'`,
  postgres: `
    select table_name as "table", column_name as name, data_type as type,
      is_nullable = 'YES' as nullable
    from information_schema.columns
    where table_schema = 'reknock' and table_name <> 'schema_version'`,
};

/** Every column of the gateway's tables, read through a connection from `connectTo`. */
export function listColumns(query) {
  return query(COLUMNS[engine]);
}
