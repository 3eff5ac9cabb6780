import { expect, test } from "vitest";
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
