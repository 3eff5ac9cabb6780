import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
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
async function startPgBouncer(database) {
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
    "pool_mode = transaction",
    "default_pool_size = 2",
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
  return `postgres://app@127.0.0.1:${port}/pooled`;
}

test("behind PgBouncer in transaction mode, workers migrate, poll, retry and drain the outbox", async () => {
  const database = await startPgBouncer(await newDatabase());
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
