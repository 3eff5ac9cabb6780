import pg from "pg";
import { startCluster } from "../support/postgres-cluster.js";
import { pause, retryUntilSuccess } from "./polling.js";

const LOCK_MS = 2000;

const CREATE_FUNCTION = `create or replace function broken() returns trigger language plpgsql
  as 'begin raise exception ''broken on purpose''; end'`;

const TERMINATE_CONNECTIONS = `select pg_terminate_backend(pid) from pg_stat_activity
  where backend_type = 'client backend' and pid <> pg_backend_pid()`;

/**
 * Starts a PostgreSQL cluster for this run. Returns functions that use its outbox as an application
 * would, and functions that inject database faults.
 */
export async function startPostgres(signal) {
  const cluster = await startCluster();
  let restarting = Promise.resolve();

  async function withConnection(work) {
    const client = new pg.Client(cluster.url).on("error", () => {});
    try {
      await client.connect();
      return await work(client);
    } finally {
      await client.end();
    }
  }

  function transact(work, endStatement = "commit") {
    return withConnection(async (client) => {
      await client.query("begin");
      await work(client);
      await client.query(endStatement);
    });
  }

  const run = (statement) =>
    retryUntilSuccess(() => withConnection((client) => client.query(statement)), signal);

  async function lockTable(client, table) {
    await client.query(`lock table reknock.${table} in exclusive mode`);
    await pause(LOCK_MS, signal);
  }

  return {
    location: cluster.url,
    // Wait for a restart to end first: a server that is still starting would outlive the run.
    destroy: () => restarting.catch(() => {}).then(cluster.destroy),

    writeOutbox: (rows, endStatement) => transact((client) => insert(client, rows), endStatement),
    countOutbox: async () => (await run("select count(*)::int from reknock.outbox")).rows[0].count,

    holdLock: (table) =>
      retryUntilSuccess(() => transact((client) => lockTable(client, table)), signal),
    breakInserts: (table) =>
      run(`${CREATE_FUNCTION}; create or replace trigger broken before insert on reknock.${table}
        for each row execute function broken()`),
    restoreInserts: () => run("drop function if exists broken cascade"),
    cutConnections: () => run(TERMINATE_CONNECTIONS),
    crashAndRestart() {
      restarting = cluster.crash().then(cluster.start);
      return restarting;
    },
  };
}

async function insert(client, rows) {
  const columns = ["type", "body", "tenant", "orderingKey", "idempotencyKey"];
  await client.query(
    `insert into reknock.outbox (type, payload, tenant, ordering_key, idempotency_key)
      select * from unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[])`,
    columns.map((column) => rows.map((row) => row[column] ?? null)),
  );
}
