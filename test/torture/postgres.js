import pg from "pg";
import { startCluster } from "../support/postgres-cluster.js";
import { pause, persist } from "./patience.js";

const LOCK_MS = 2000;

const BREAK = `create or replace function broken() returns trigger language plpgsql
  as 'begin raise exception ''broken on purpose''; end'`;

const CUT = `select pg_terminate_backend(pid) from pg_stat_activity
  where backend_type = 'client backend' and pid <> pg_backend_pid()`;

/** A cluster of the run's own, and what an application or a fault does to it from outside. */
export async function startPostgres(signal) {
  const cluster = await startCluster();
  let restarting = Promise.resolve();

  async function connected(work) {
    const client = new pg.Client(cluster.url).on("error", () => {});
    try {
      await client.connect();
      return await work(client);
    } finally {
      await client.end();
    }
  }

  function transact(work, ending = "commit") {
    return connected(async (client) => {
      await client.query("begin");
      await work(client);
      await client.query(ending);
    });
  }

  const run = (statement) => persist(() => connected((client) => client.query(statement)), signal);

  async function lockQueue(client) {
    await client.query("lock table reknock.queue in exclusive mode");
    await pause(LOCK_MS, signal);
  }

  return {
    location: cluster.url,
    // A server that is still starting would outlive the run.
    destroy: () => restarting.catch(() => {}).then(cluster.destroy),

    writeOutbox: (rows, ending) => transact((client) => insert(client, rows), ending),
    countOutbox: async () => (await run("select count(*)::int from reknock.outbox")).rows[0].count,

    holdLock: () => persist(() => transact(lockQueue), signal),
    breakInserts: (table) =>
      run(`${BREAK}; create or replace trigger broken before insert on reknock.${table}
        for each row execute function broken()`),
    mendInserts: () => run("drop function if exists broken cascade"),
    cutConnections: () => run(CUT),
    crashAndRestart() {
      restarting = cluster.crash().then(cluster.start);
      return restarting;
    },
  };
}

async function insert(client, rows) {
  const columns = ["type", "body", "orderingKey", "idempotencyKey"];
  await client.query(
    `insert into reknock.outbox (type, payload, ordering_key, idempotency_key)
      select * from unnest($1::text[], $2::text[], $3::text[], $4::text[])`,
    columns.map((column) => rows.map((row) => row[column] ?? null)),
  );
}
