import { describe, expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, startWorkers, waitForDispatch } from "../support/lanes.js";
import { HANG } from "../support/receiver.js";

const retryAfter = (status, seconds) => ({ status, headers: { "retry-after": String(seconds) } });

describe("Retry-After", () => {
  test.each([429, 503])("on a %i holds the lane on every worker, at no cost", async (status) => {
    const workers = await startWorkers(3);
    const [gateway] = workers;
    const lane = await addLane(gateway, [retryAfter(status, 600), 200]);
    await gateway.attempted(await gateway.send());

    const events = await Promise.all(workers.map((worker) => worker.send()));
    gateway.clock.advance("8m");
    await waitForDispatch(...workers);

    const { heldUntil } = await lane.health();
    expect(lane.receiver.arrivals).toHaveLength(1);
    expect((await gateway.delivery(events[0])).waitingFor).toMatchObject({
      kind: "hold",
      until: heldUntil,
    });

    gateway.clock.advance("2m");
    for (const event of events) expect((await gateway.finished(event)).attemptCount).toBe(1);
    expect((await lane.health()).heldUntil).toBeNull();
  });

  test("holds across a restart and with the breaker off, but for an hour at most", async () => {
    const before = await startGateway();
    const lane = await addLane(before, [retryAfter(503, 7200), 200], { breaker: false });
    const refused = await before.send();
    await before.attempted(refused);
    await before.stop();

    const gateway = await startGateway({ database: before.database, clock: before.clock });
    const next = await gateway.send();
    await waitForDispatch(gateway);
    expect(lane.receiver.arrivals).toHaveLength(1);

    gateway.clock.advance("1h");
    await gateway.finished(next);
    expect((await gateway.delivery(refused)).waitingFor.kind).toBe("retry-after");
  });

  test("on a 500 delays only its own delivery", async () => {
    const gateway = await startGateway();
    await addLane(gateway, [retryAfter(500, 600), 200]);
    await gateway.attempted(await gateway.send());

    expect((await gateway.finished(await gateway.send())).status).toBe("succeeded");
  });
});

test("the window starts at four, and gains one for each success", async () => {
  const gateway = await startGateway();
  const { receiver } = await addLane(gateway, [HANG], { timeout: "10m" });
  await gateway.sendMany(20);

  const arrivals = await receiver.received(4);
  await waitForDispatch(gateway);
  expect(receiver.open).toBe(4);

  arrivals[0].answer(200);
  await receiver.received(6);
  await waitForDispatch(gateway);
  expect(receiver.open).toBe(5);
});

test("three workers together keep to `concurrency`", async () => {
  const workers = await startWorkers(3);
  const script = (_arrival, index) => (index < 60 ? 200 : HANG);
  const fields = { timeout: "10m", limits: { concurrency: 5 } };
  const { receiver } = await addLane(workers[0], script, fields);

  await Promise.all(workers.map((worker) => worker.sendMany(30)));
  await receiver.received(65);
  await waitForDispatch(...workers);

  expect(receiver.arrivals).toHaveLength(65);
  expect(receiver.mostOpen).toBe(5);
});

test("three workers together keep to `perSecond`, and idle time earns no burst", async () => {
  const workers = await startWorkers(3);
  const [gateway] = workers;
  const limits = { perSecond: 0.001 };
  const { receiver } = await addLane(gateway, [200], { limits, retry: SLOW });
  await Promise.all(workers.map((worker) => worker.sendMany(10)));

  for (const [index, wait] of ["17m", "17m", "5h", "17m"].entries()) {
    const succeeded = () => gateway.deliveries({ status: "succeeded", tenant: "default" });
    await eventually(async () => (await succeeded()).length > index);
    await waitForDispatch(...workers);

    expect(receiver.arrivals).toHaveLength(index + 1);
    gateway.clock.advance(wait);
  }
});
