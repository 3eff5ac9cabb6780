import { expect, test } from "vitest";
import { createGateway } from "../../../src/index.ts";
import { connectTo, newDatabase, temporaryFolder } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { freePort } from "../../support/ports.js";
import { refusalOf } from "../../support/program.js";
import { startRawReceiver } from "../../support/receiver.js";

const PASSWORD = "hunter2-secret";

const changed = (url, parts) => Object.assign(new URL(url), parts).href;

test("gateways that start at once on an empty database all serve, with one first key", async () => {
  const database = await newDatabase();

  // In one process, they reach the migration far closer together than processes would.
  const gateways = await Promise.all([1, 2, 3, 4].map(() => startGateway({ database })));
  const keys = await Promise.all(
    gateways.map(({ runtime }) => runtime.authenticator.createFirstKey()),
  );

  expect(keys.filter(Boolean)).toHaveLength(1);
  for (const gateway of gateways) expect(await gateway.get("/readyz")).toEqual({ status: "ok" });
});

test("the application's own tables are left alone, whatever their names", async () => {
  const database = await newDatabase();
  const query = await connectTo(database);
  await query("create table events as select 'mine' as owner");

  await (await startGateway({ database })).send();

  expect(await query("select * from public.events")).toEqual([{ owner: "mine" }]);
  expect(await query("select from pg_tables where schemaname = 'public'")).toHaveLength(1);
});

test("a URL that does not work gets its remedy, and its password is never repeated", async () => {
  const url = changed(await newDatabase(), { password: PASSWORD });
  const closed = `127.0.0.1:${await freePort()}`;
  const cases = [
    [changed(url, { username: "nobody_at_all" }), "Check the user and the password"],
    [`postgres://app:${PASSWORD}@${closed}/app`, "Check that the server is running"],
    [`postgres://app:${PASSWORD}/1@${closed}/app`, "percent-encoded"],
    [`postgres:/app:${PASSWORD}@${closed}/app`, "postgres://user:password@host"],
  ];

  for (const [database, remedy] of cases) {
    const { message } = await createGateway({ database }).catch((error) => error);
    expect(message).toContain(remedy);
    expect(message).not.toContain(PASSWORD);
  }
});

test("a database that does not exist gets one message", async () => {
  const url = changed(await newDatabase(), { pathname: "no_such_database" });

  const refusal = await refusalOf(["serve", "--port", "0", "--database", url]);

  expect(refusal).toMatch(/"no_such_database" does not exist. Create that database/);
});

test("a server that wants a password when none is given ends the start at once", async () => {
  // The two steps of SCRAM that a server takes before it waits for the client's proof.
  const steps = [authentication(10, "SCRAM-SHA-256\0\0"), authentication(11, "r=a,s=YQ==,i=1")];
  const { port } = await startRawReceiver((socket) => socket.write(steps.shift() ?? ""));
  const url = `postgres://app@127.0.0.1:${port}/app?sslmode=disable`;
  const args = ["serve", "--port", "0", "--database", url];

  expect(await refusalOf(args, { env: { PGPASSWORD: "" } })).toContain("password in --database");
});

function authentication(kind, text) {
  const message = Buffer.from(`R${"\0".repeat(8)}${text}`);
  message.writeInt32BE(message.length - 1, 1);
  message.writeInt32BE(kind, 5);
  return message;
}

test("a read-only database is refused at the start, and turns a running gateway unready", async () => {
  const [empty, used] = [await newDatabase(), await newDatabase()];
  const readOnly = { search: "options=-c%20default_transaction_read_only%3Don" };
  await (await startGateway({ database: used })).stop();

  await expect(startGateway({ database: changed(empty, readOnly) })).rejects.toThrow(
    "Point --database at the primary",
  );
  const gateway = await startGateway({ database: changed(used, readOnly), role: "api" });
  const { status, body } = await gateway.request("GET", "/readyz");
  expect([status, body.detail]).toEqual([503, expect.stringContaining("read-only transaction")]);
});

test("backup points to pg_dump", async () => {
  const args = ["backup", "backup.db", "--database", await newDatabase()];

  expect(await refusalOf(args, { cwd: temporaryFolder() })).toContain("use pg_dump");
});
