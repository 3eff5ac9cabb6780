import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { breakInserts, connectTo } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";
import { HANG } from "../support/receiver.js";

test("an idle gateway leases a delivery in the transaction that accepts it", async () => {
  const gateway = await startGateway();
  await addLane(gateway, [200]);

  // The gateway is not idle while it polls, so any one event may go the longer way.
  const delivery = await eventually(async () => {
    const finished = await gateway.finished(await gateway.send());
    return finished.attempts[0].startedAt === finished.createdAt && finished;
  });

  expect(delivery).toMatchObject({ status: "succeeded", attemptCount: 1 });
});

test("events that arrive one by one still keep to `concurrency`, and to a pause", async () => {
  const gateway = await startGateway();
  const limited = await addLane(gateway, [HANG], { timeout: "10m", limits: { concurrency: 2 } });
  const paused = await addLane(gateway, [200]);
  await gateway.post(`${paused.path}/pause`);

  for (let count = 0; count < 6; count += 1) await gateway.send();
  await waitForDispatch(gateway);

  expect([limited.receiver.arrivals.length, paused.receiver.arrivals.length]).toEqual([2, 0]);
});

test("an event is accepted although the cycle that it joins fails", async () => {
  const gateway = await startGateway();
  const { receiver } = await addLane(gateway, [200]);
  const query = await connectTo(gateway.database);
  const repair = await breakInserts(gateway.database, "attempts");

  for (let count = 1; count <= 5; count += 1) {
    await gateway.send();
    await receiver.received(1);
  }
  await repair();
  await gateway.drained();

  expect(await query("select id from reknock.events")).toHaveLength(5);
  expect(receiver.arrivals).toHaveLength(5);
});
