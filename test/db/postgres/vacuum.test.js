import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { VACUUM } from "../../../src/db/postgres/vacuum.ts";
import { eventually } from "../../support/client.js";
import { connectTo } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";

const VACUUMS =
  "select vacuum_count::int as count from pg_stat_user_tables where relname = 'delivery_queue'";

test("a busy worker vacuums the queue itself, and a quiet one does not", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  await gateway.addDestination(receiver);
  const query = await connectTo(gateway.database);
  const vacuums = async () => (await query(VACUUMS))[0].count;

  await gateway.sendMany(1000);
  await receiver.received(1000);
  expect(await vacuums()).toBe(0);

  for (let count = 1000; count < 5000; count += 1000) await gateway.sendMany(1000);
  await receiver.received(5000);
  expect(await eventually(vacuums)).toBe(1);
});

test("the vacuum starts no parallel worker, even where the server would", async () => {
  const gateway = await startGateway({ role: "api" });
  await gateway.addDestination(await startReceiver());
  await gateway.sendMany(10);
  const client = new pg.Client(gateway.database);
  const notices = [];
  client.on("notice", ({ message }) => notices.push(message));
  await client.connect();
  onTestFinished(() => client.end());
  await client.query("delete from reknock.delivery_queue");
  await client.query("set min_parallel_index_scan_size = 0; set client_min_messages = debug2");

  await client.query(VACUUM);

  expect(notices.join()).toContain("delivery_queue");
  expect(notices.join()).not.toContain("parallel vacuum worker");
});
