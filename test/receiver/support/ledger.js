import Sqlite from "better-sqlite3";
import pg from "pg";
import { postgresStore, sqliteStore } from "reknock/receiver";

// No unique key, so that an event applied twice shows as two entries.
export const LEDGER_TABLES = `
  create table entries (number integer not null, cents integer not null);
  create table balances (account integer primary key, cents integer not null)`;

const INSERT_ENTRY = "insert into entries (number, cents) values ($1, $2)";
const UPDATE_BALANCE = `
  insert into balances (account, cents) values ($1, $2)
  on conflict (account) do update set cents = balances.cents + excluded.cents`;

/** A consumer's database on either engine. `recordPayment` runs `midway` between its two writes. */
export function openLedger(database) {
  return database.startsWith("postgres") ? onPostgres(database) : onSqlite(database);
}

function onPostgres(connectionString) {
  const pool = new pg.Pool({ connectionString, max: 8 }).on("error", () => {});
  return {
    connection: pool,
    store: (options) => postgresStore(pool, options),
    execute: (sql) => pool.query(sql),
    rows: async (sql) => (await pool.query(sql)).rows,
    close: () => pool.end(),

    async recordPayment(transaction, { number, account, cents }, midway = () => {}) {
      await transaction.query(INSERT_ENTRY, [number, cents]);
      midway();
      await transaction.query(UPDATE_BALANCE, [account, cents]);
    },
  };
}

function onSqlite(path) {
  const connection = new Sqlite(path);
  connection.pragma("journal_mode = wal");
  connection.pragma("synchronous = full");
  const run = (sql, ...values) => connection.prepare(sql.replace(/\$\d/g, "?")).run(values);

  return {
    connection,
    store: (options) => sqliteStore(connection, options),
    execute: async (sql) => connection.exec(sql),
    rows: async (sql) => connection.prepare(sql).all(),
    close: () => connection.close(),

    async recordPayment(transaction, { number, account, cents }, midway = () => {}) {
      transaction.add(() => run(INSERT_ENTRY, number, cents));
      transaction.add(midway);
      transaction.add(() => run(UPDATE_BALANCE, account, cents));
    },
  };
}
