import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Connector } from "../../../src/db/postgres/connector.ts";
import { WorkNotifier } from "../../../src/db/postgres/work-notifier.ts";
import { eventually } from "../../support/client.js";
import { connectTo, insertInOutbox, newDatabase } from "../../support/databases.js";
import { QUICK, startGateway } from "../../support/gateway.js";
import { freePort } from "../../support/ports.js";
import { serverHome } from "../../support/postgres-cluster.js";
import { pgbouncer } from "../../support/programs.js";
import { startReceiver } from "../../support/receiver.js";

/** Settings that another client of the pool would inherit. PgBouncer sets the name itself. */
const LEFT_BEHIND = `
  select name from pg_settings where source = 'session' and name <> 'application_name'`;

/** With so few server connections, each is certain to pass between clients. */
async function startPgBouncer(database, mode = "transaction") {
  const { hostname, port: serverPort, pathname, username, password } = new URL(database);
  const login = `user=${username} ${password && `password='${decodeURIComponent(password)}'`}`;
  const home = serverHome("pgbouncer");
  const port = await freePort();
  const settings = [
    "[databases]",
    `pooled = host=${hostname} port=${serverPort || 5432} dbname=${pathname.slice(1)} ${login}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    `pool_mode = ${mode}`,
    `default_pool_size = ${mode === "session" ? 20 : 2}`,
  ];
  writeFileSync(join(home.cwd, "pgbouncer.ini"), settings.join("\n"));

  const child = spawn(pgbouncer, ["pgbouncer.ini"], home);
  const exited = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
    rmSync(home.cwd, { recursive: true });
  });

  await eventually(() => log.includes("process up"));
  const warnings = () => log.split("\n").filter((line) => line.includes("WARNING"));
  return { database: `postgres://app@127.0.0.1:${port}/pooled`, warnings };
}

test("behind PgBouncer in transaction mode, workers migrate, poll, retry and drain the outbox", async () => {
  const { database } = await startPgBouncer(await newDatabase());
  const [api, ...workers] = await Promise.all(
    ["api", "worker", "worker"].map((role) => startGateway({ database, role })),
  );
  const receiver = await startReceiver([500, 200]);
  await api.addDestination(receiver, { retry: QUICK });
  const query = await connectTo(database);

  await api.sendMany(100);
  await insertInOutbox(query, {});
  await receiver.received(102);
  await api.drained();

  expect(await api.deliveries({ status: "succeeded" })).toHaveLength(101);
  expect(receiver.arrivals).toHaveLength(102);
  expect(workers.flatMap(({ logs }) => logs).filter(({ level }) => level === "error")).toEqual([]);
  expect(await query(LEFT_BEHIND)).toEqual([]);
});

function startNotifier(database, onWork) {
  const notifier = new WorkNotifier(new Connector(database));
  onTestFinished(() => notifier.close());
  if (onWork) notifier.listen(onWork);
  return notifier;
}

test("in transaction mode no server connection is left listening for work", async () => {
  const direct = await newDatabase();
  const { database, warnings } = await startPgBouncer(direct);
  const query = await connectTo(direct);
  const statements = `select query from pg_stat_activity where datname = current_database()`;

  startNotifier(database, () => {});
  await eventually(
    async () =>
      warnings().length > 0 ||
      (await query(statements)).some(({ query }) => /^(notify|listen reknock_work)/.test(query)),
  );

  const pooled = await Promise.all([connectTo(database), connectTo(database)]);
  for (const one of pooled) await one("begin");
  for (const one of pooled) {
    const channels = await one("select pg_listening_channels() as name");
    expect(channels).not.toContainEqual({ name: "reknock_work" });
  }
  expect(warnings().length).toBeLessThanOrEqual(1);
});

test("in session mode notifications get through", async () => {
  const { database, warnings } = await startPgBouncer(await newDatabase(), "session");
  const heard = [];
  startNotifier(database, (laneIds) => heard.push(laneIds));
  const sender = startNotifier(database);

  await eventually(() => {
    sender.announce([7]);
    return heard.length > 0;
  });

  expect(heard[0]).toEqual([7]);
  expect(warnings()).toEqual([]);
});
