import { ReknockError } from "../../model/errors.ts";
import type { UpgradeLog } from "../migrations/migrations.ts";
import { assertNotNewer, CURRENT_FORMAT, migrationScripts } from "../migrations/migrations.ts";
import type { Ddl } from "../migrations/step.ts";
import type { Connection } from "./connection.ts";

const DDL: Ddl = {
  key: 'text collate "C"',
  bytes: "bytea",
  serialPrimaryKey: "bigint generated always as identity primary key",
  narrow: "",
  // Autovacuum starts at a fixed count of dead rows. A share of a large backlog would be too many.
  churning: `with (
    autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
    autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false)`,
};

/** "Rknk". */
const MIGRATION_LOCK = 0x526b6e6b;

const OLDEST_SERVER = 14;

const ADD_VERSION_KEY = `
  alter table schema_version drop constraint if exists schema_version_pkey, add primary key (version)`;

/**
 * Brings the `reknock` schema up to date, and returns the format that it had. Processes that start
 * together wait for each other. The caller commits.
 */
export async function migrate(
  connection: Connection,
  mustExist: boolean,
  log: UpgradeLog,
): Promise<number> {
  await beginMigration(connection);
  return migrateTo(connection, CURRENT_FORMAT, mustExist, log);
}

/** Begins a transaction. Until it ends, any process that starts on this database waits. */
export async function beginMigration(connection: Connection): Promise<void> {
  // Parallel workers are off because they need shared memory, of which Docker allows only 64 MB.
  await connection.query(`
    begin isolation level read committed;
    set local search_path = reknock;
    set local max_parallel_workers_per_gather = 0;
    set local max_parallel_maintenance_workers = 0;
    set local idle_in_transaction_session_timeout = '30s';
    select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
}

/** Follows `beginMigration`. Returns the format that the schema had. */
export async function migrateTo(
  connection: Connection,
  goal: number,
  mustExist: boolean,
  log: UpgradeLog,
): Promise<number> {
  const format = await readFormat(connection, mustExist);
  assertNotNewer(format);
  if (format === goal) return format;

  // Every transaction starts by reading this table. So the lock waits for those that are running,
  // and makes later ones see the new format.
  await connection.query("lock table schema_version in access exclusive mode");
  // A table that a publication covers cannot be updated without a key, and format 1 gave it none.
  if (format < 2) await connection.query(ADD_VERSION_KEY);
  for (const script of migrationScripts(format, DDL, log, goal)) await connection.query(script);
  await connection.query("update schema_version set version = $1", [goal]);
  return format;
}

async function readFormat(connection: Connection, mustExist: boolean): Promise<number> {
  const { rows } = await connection.query(`
    select
      current_setting('server_version_num')::integer / 10000 as major,
      current_setting('server_encoding') as encoding,
      exists (select from pg_namespace where nspname = 'reknock') as has_schema,
      exists (select from pg_tables
        where schemaname = 'reknock' and tablename = 'schema_version') as has_tables`);
  const { major, encoding, has_schema: hasSchema, has_tables: hasTables } = rows[0];

  if (major < OLDEST_SERVER) {
    throw unfit(`The server is PostgreSQL ${major}. Use ${OLDEST_SERVER} or later.`);
  }
  if (encoding !== "UTF8" && encoding !== "SQL_ASCII") {
    throw unfit(`The database's encoding, ${encoding}, cannot hold all text. Use one in UTF8.`);
  }
  if (hasTables)
    return (await connection.query("select version from schema_version")).rows[0].version;
  if (mustExist) throw unfit("Reknock has never run on this database. Check --database.");

  // `if not exists` would need the CREATE privilege even when an administrator made the schema.
  if (!hasSchema) await connection.query("create schema reknock");
  await connection.query("create table reknock.schema_version as select 0 as version");
  return 0;
}

function unfit(message: string): ReknockError {
  return new ReknockError("invalid_configuration", message);
}
