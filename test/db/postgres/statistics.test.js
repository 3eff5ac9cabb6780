import { expect, onTestFinished, test } from "vitest";
import { startRuntime } from "../../../src/gateway/gateway.ts";
import { configure } from "../../../src/gateway/options.ts";
import { eventually } from "../../support/client.js";
import { connectTo } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { HANG, hangUp, startReceiver } from "../../support/receiver.js";

const BACKLOG = 10_000;
const WARM_UP = 20;
const SENT = WARM_UP + 100;
const CONCURRENCY = 8;

const OTHER_SESSIONS = `
  select from pg_stat_activity
  where datname = current_database() and backend_type = 'client backend'
    and pid <> pg_backend_pid()`;

const USAGE = `
  select sum(seq_tup_read + coalesce(idx_tup_fetch, 0))::int as read, sum(n_tup_del)::int as deleted
  from pg_stat_user_tables`;

test("with stale statistics, claiming reads a sliver of a backlog and keeps its limit", async () => {
  const api = await startGateway({ role: "api" });
  let onBacklogStored;
  const backlogStored = new Promise((resolve) => {
    onBacklogStored = resolve;
  });
  const receiver = await startReceiver((_arrival, index) => {
    if (index < WARM_UP) return 200;
    return index < SENT ? backlogStored.then(() => 200) : HANG;
  });
  const limits = { concurrency: CONCURRENCY };
  await api.addDestination(receiver, { timeout: "10m", limits });

  // The statistics say that every table is nearly empty, and nothing will update them.
  const query = await connectTo(api.database);
  for (const { name } of await query("select relname as name from pg_stat_user_tables")) {
    await query(`alter table reknock.${name} set (autovacuum_enabled = false)`);
    await query(`vacuum analyze reknock.${name}`);
  }

  // A polling worker reads more the longer it runs, which would make this a test of speed.
  const worker = await startRuntime(
    configure({ database: api.database, allowNetwork: ["127.0.0.1"] }),
    { pollIntervalMs: 3_600_000 },
  );
  onTestFinished(() => worker.close());

  // PostgreSQL keeps the plan of a prepared statement after its fifth run. With tables this small
  // the cheapest plan is a full scan, and it would stay in use as the backlog grows.
  for (let count = 1; count <= WARM_UP; count += 1) {
    await worker.events.send({ type: "warm-up", body: "{}" });
    await receiver.received(count);
  }

  // The receiver holds the backlog back, because the answer to a resume would count its rows.
  for (let count = 0; count < BACKLOG; count += 1000) await api.sendMany(1000);
  await api.stop();
  onBacklogStored();
  await receiver.received(SENT + CONCURRENCY);
  worker.stopClaiming();
  hangUp();
  await worker.close();

  // A session reports what it has read by the time that it ends.
  await eventually(async () => (await query(OTHER_SESSIONS)).length === 0);
  const { read } = await eventually(async () => {
    const [usage] = await query(USAGE);
    return usage.deleted >= SENT && usage;
  });
  expect(read).toBeLessThan(BACKLOG);
  expect(receiver.mostOpen).toBe(CONCURRENCY);
});
