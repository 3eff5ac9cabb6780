import { expect, onTestFinished, test } from "vitest";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { configure } from "../../src/gateway/options.ts";
import { eventually } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";

async function laneIdsIn(query, table, column) {
  const rows = await query(`select ${column} as id from reknock.${table} order by 1`);
  return rows.map(({ id }) => Number(id));
}

test("a deleted destination leaves no lane or alert state, and its lane's id is not reused", async () => {
  // Retention runs often when it is short. Dead letters are kept.
  const gateway = await startGateway({ retention: "1s" });
  const query = await connectTo(gateway.database);
  const lanes = () => laneIdsIn(query, "destination_lanes", "id");
  const alertStates = () => laneIdsIn(query, "alert_states", "lane_id");
  await addLane(gateway, [200], { tenant: "other" });
  const { path } = await addLane(gateway, [400]);
  const event = await gateway.send();
  await eventually(async () => (await alertStates()).length > 0);

  await gateway.request("DELETE", path);
  expect(await alertStates()).toEqual([]);
  // The released version left this row behind.
  await query("insert into reknock.alert_states (lane_id, state) values (2, '{}')");
  gateway.clock.advance("61m");
  await eventually(async () => (await lanes()).length === 1);

  expect(await alertStates()).toEqual([]);
  expect(await gateway.delivery(event)).toMatchObject({ status: "dead" });
  await addLane(gateway, [200]);
  expect(await lanes()).toEqual([1, 3]);
});

test("a lane is kept for an hour, and for as long as anything is queued in it", async () => {
  const gateway = await startGateway({ role: "api" });
  const { database, clock } = gateway;
  const store = await openConfiguredStore(configure({ database }), { clock });
  onTestFinished(() => store.close());
  const [empty, busy] = [await addLane(gateway, [200], { tenant: "a" }), await addLane(gateway)];
  await gateway.send();
  const emptyId = await store.deleteDestination(empty.id);
  const busyId = await store.deleteDestination(busy.id);

  clock.advance("50m");
  expect(await store.findUnusedLanes()).toEqual([]);
  clock.advance("11m");
  expect(await store.findUnusedLanes()).toEqual([emptyId]);
  await store.sweepLane(busyId);
  expect((await store.findUnusedLanes()).sort()).toEqual([emptyId, busyId]);

  // A worker may still ask for a sweep or an update of a lane that is gone.
  await store.deleteLanes([emptyId, busyId]);
  await store.continueBacklogUpdate(busyId);
  expect(await store.sweepLane(busyId)).toMatchObject({ finished: 0 });
});
