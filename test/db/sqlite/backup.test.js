import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { backUp } from "../../../src/db/sqlite/backup.ts";
import { connectTo, newDatabase, temporaryFolder } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { refusalOf, run } from "../../support/program.js";
import { startReceiver } from "../../support/receiver.js";

test("a backup taken under writes is whole, and a restored gateway delivers from it", async () => {
  const live = await startGateway({ role: "api" });
  const receiver = await startReceiver();
  const { secret } = await live.addDestination(receiver, { eventTypes: ["thing.happened"] });
  const acknowledged = await live.sendMany(50);
  const folder = temporaryFolder();
  const file = join(folder, "backup.db");

  let outcome;
  run(["backup", file, "--database", live.database]).then((ended) => {
    outcome = ended;
  });
  while (!outcome) await live.sendMany(7, () => ({ type: "meanwhile" }));

  expect(outcome).toMatchObject({ code: 0, stdout: expect.stringContaining(`Wrote ${file}`) });
  expect(readdirSync(folder)).toEqual(["backup.db"]);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const database = await newDatabase();
  copyFileSync(file, database);
  const restored = await startGateway({ database });
  await restored.drained();

  const arrived = receiver.arrivals.map(({ headers }) => headers["webhook-id"]);
  expect(arrived.sort()).toEqual(acknowledged.map(({ id }) => id).sort());
  const [{ text, headers }] = receiver.arrivals;
  expect(() => new Webhook(secret).verify(text, headers)).not.toThrow();

  const query = await connectTo(database);
  const [{ count }] = await query("select count(*) as count from events where type = 'meanwhile'");
  expect(count % 7).toBe(0);
  expect(await query("pragma reknock.integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(await query("pragma reknock.auto_vacuum")).toEqual([{ auto_vacuum: 2 }]);
});

test("a backup overwrites nothing, and is not made of what is not a gateway's database", async () => {
  const { database } = await startGateway();
  const folder = temporaryFolder();
  const path = (name) => join(folder, name);
  writeFileSync(path("taken.db"), "precious");
  writeFileSync(path("empty.db"), "");

  expect(() => backUp(database, path("taken.db"))).toThrow("it already exists");
  expect(() => backUp(database, path("no/such.db"))).toThrow("its folder does not exist");
  expect(() => backUp(path("mistyped.db"), path("new.db"))).toThrow("there is no such file");
  expect(() => backUp(path("empty.db"), path("new.db"))).toThrow("it is empty");

  expect(readdirSync(folder).sort()).toEqual(["empty.db", "taken.db"]);
  expect(readFileSync(path("taken.db"), "utf8")).toBe("precious");
});

test("a backup that runs out of room says so, and leaves no file", async () => {
  const gateway = await startGateway();
  await gateway.send(`"${"x".repeat(1_000_000)}"`);
  const cwd = temporaryFolder();
  const wrapper = ["sh", "-c", 'ulimit -f 512 && exec "$@"', "sh"];

  const args = ["backup", "backup.db", "--database", gateway.database];

  expect(await refusalOf(args, { cwd, wrapper })).toMatch(/Cannot write the backup .* has room/);
  expect(readdirSync(cwd)).toEqual([]);
});
