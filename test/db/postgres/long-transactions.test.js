import { expect, test } from "vitest";
import { eventually } from "../../support/client.js";
import { connectTo, insertInOutbox } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";

async function startTwoWorkers() {
  const gateway = await startGateway();
  await startGateway({ database: gateway.database });
  const receiver = await startReceiver();
  await gateway.addDestination(receiver);
  return { gateway, receiver, elsewhere: await connectTo(gateway.database) };
}

test("an open transaction holds up nothing, and its outbox row goes when it commits late", async () => {
  const { gateway, receiver, elsewhere } = await startTwoWorkers();
  await elsewhere("begin isolation level repeatable read");
  await elsewhere("select count(*) from reknock.delivery_queue");
  await insertInOutbox(elsewhere, { payload: '"first in, last out"' });

  await insertInOutbox(await connectTo(gateway.database), { payload: '"overtakes"' });
  await gateway.sendMany(300);
  await receiver.received(301);
  await elsewhere("commit");

  await receiver.received(302);
  await gateway.drained();
  expect(receiver.arrivals).toHaveLength(302);
  expect(receiver.arrivals.at(-1).text).toBe('"first in, last out"');
});

test("a lane that is locked elsewhere is passed over, and resumes when it is let go", async () => {
  const { gateway, receiver, elsewhere } = await startTwoWorkers();
  await elsewhere("begin");
  await elsewhere("select from reknock.destination_lanes for update");
  const other = await startReceiver();
  await gateway.addDestination(other);

  await gateway.sendMany(20);
  await other.received(20);
  expect(receiver.arrivals).toHaveLength(0);

  await elsewhere("commit");
  await gateway.drained();
  expect(receiver.arrivals).toHaveLength(20);
});

test("while results cannot be written nothing more is claimed, and then none is sent twice", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  await gateway.addDestination(receiver, { timeout: "10m", limits: { concurrency: 2 } });
  const [elsewhere, query] = [await connectTo(gateway.database), await connectTo(gateway.database)];
  await elsewhere("begin");
  await elsewhere("lock table reknock.attempts in share mode");

  await gateway.sendMany(10);
  // Cancelled as the lock timeout would, only sooner.
  await eventually(async () => {
    await query(`select pg_cancel_backend(pid) from pg_stat_activity
      where datname = current_database() and wait_event_type = 'Lock'`);
    return (await gateway.request("GET", "/readyz")).status === 503;
  });
  expect(receiver.arrivals.length).toBeLessThanOrEqual(2);

  await elsewhere("commit");
  await gateway.drained();
  expect(receiver.arrivals).toHaveLength(10);
  await eventually(async () => (await gateway.request("GET", "/readyz")).status === 200);
});
