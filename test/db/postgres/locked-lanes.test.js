import { expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../../support/client.js";
import { connectTo } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { addLane, waitForDispatch } from "../../support/lanes.js";
import { HANG } from "../../support/receiver.js";

const LANE_OF = "(select lane_id from reknock.destinations where id = $1)";

/** Locks a lane's row from another session. Returns the function that unlocks it. */
async function lock(gateway, { id }) {
  const query = await connectTo(gateway.database);
  await query("begin");
  await query(`select from reknock.destination_lanes where id = ${LANE_OF} for update`, [id]);
  return () => query("commit");
}

/** A lane that is locked just before its one request is answered. */
async function lockWithResultWaiting(gateway) {
  const lane = await addLane(gateway, [HANG, 200], { timeout: "10m" });
  const event = await gateway.send();
  const [arrival] = await lane.receiver.received();
  const unlock = await lock(gateway, lane);
  arrival.answer(200);
  await waitForDispatch(gateway);
  return { event, unlock };
}

test("a locked lane stops no other, and its result is recorded when it is free", async () => {
  const gateway = await startGateway();
  const { event, unlock } = await lockWithResultWaiting(gateway);
  const readiness = async () => (await gateway.request("GET", "/readyz")).status;
  expect(await readiness()).toBe(200);

  gateway.clock.advance("30s");
  expect(await readiness()).toBe(503);

  await unlock();
  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 1 });
  await eventually(async () => (await readiness()) === 200);
});

test("a shutdown waits for a locked lane, however long its result has waited already", async () => {
  const gateway = await startGateway();
  const { unlock } = await lockWithResultWaiting(gateway);
  const now = performance.now.bind(performance);
  const later = vi.spyOn(performance, "now").mockImplementation(() => now() + 6000);
  onTestFinished(() => later.mockRestore());

  gateway.runtime.stopClaiming();
  await Promise.all([gateway.stop(), unlock()]);

  const query = await connectTo(gateway.database);
  expect(await query("select from reknock.delivery_queue")).toEqual([]);
});

test("alerts that wait for a locked lane do not hold the lanes of other alerts", async () => {
  const gateway = await startGateway();
  const free = await addLane(gateway, [200], { tenant: "free" });
  const locked = await addLane(gateway, [200], { tenant: "locked" });
  const unlock = await lock(gateway, locked);
  const query = await connectTo(gateway.database);
  const triggers = async () => (await query("select from reknock.alert_triggers")).length;

  await query(
    `insert into reknock.alert_triggers (lane_id, kind, count)
    select lane_id, 'rejected', 1 from reknock.destinations`,
  );
  await eventually(async () => (await triggers()) === 1);
  await gateway.finished(await gateway.send("{}", { tenant: "free" }));
  expect(free.receiver.arrivals).toHaveLength(1);

  await unlock();
  await eventually(async () => (await triggers()) === 0);
});
