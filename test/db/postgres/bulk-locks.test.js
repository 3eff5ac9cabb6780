import { expect, test } from "vitest";
import { eventually } from "../../support/client.js";
import { connectTo } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";

const WAITING = `select from pg_stat_activity
  where datname = current_database() and wait_event_type = 'Lock'`;

test.each([
  ["/v1/deliveries/cancel", { filter: { status: "pending" } }, { total: 3 }],
  ["/v1/events/purge", { filter: { tenant: "default" }, includeUndelivered: true }, { events: 1 }],
])("POST %s holds nothing while it waits for a locked lane", async (path, body, result) => {
  const gateway = await startGateway({ role: "api" });
  for (const id of ["a", "b", "c"]) {
    await gateway.addDestination({ url: "http://127.0.0.1:9/" }, { id });
  }
  await gateway.send();
  const [locker, observer] = await Promise.all([1, 2].map(() => connectTo(gateway.database)));
  await locker("begin");
  await locker("select from reknock.destination_lanes where id = 2 for update");

  const answer = gateway.post(path, body);
  await eventually(async () => (await observer(WAITING)).length > 0);
  const free = await observer("select from reknock.destination_lanes for update skip locked");
  await locker("commit");

  expect(await answer).toMatchObject(result);
  expect(free).toHaveLength(2);
});
