import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { startDispatcher } from "../support/dispatcher.js";
import { startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";
import { HANG, startReceiver } from "../support/receiver.js";

async function addDestinations(gateway, receiver, tenant, count) {
  const add = () => gateway.addDestination(receiver, { tenant, timeout: "10m" });
  await Promise.all(Array.from({ length: count }, add));
}

/** A tenant whose destinations have answered once, and from then on hang with a backlog. */
async function addSlowTenant(gateway, tenant, count) {
  const receiver = await startReceiver(({ text }) => (text === "{}" ? 200 : HANG));
  await addDestinations(gateway, receiver, tenant, count);
  await gateway.send("{}", { tenant });
  await eventually(
    async () => (await gateway.deliveries({ tenant, status: "succeeded" })).length === count,
  );

  await gateway.sendMany(5, () => ({ tenant }));
  return receiver;
}

test("a tenant with many slow destinations gets all but a reserve, which others can use", async () => {
  const gateway = await startGateway({ role: "api" });
  await startDispatcher(gateway, { maxSockets: 128 });
  const slow = await addSlowTenant(gateway, "slow", 120);
  await eventually(() => slow.open >= 112);

  const other = await addLane(gateway, [HANG], { tenant: "other", timeout: "10m" });
  await gateway.sendMany(4, () => ({ tenant: "other" }));
  await other.receiver.received(4);
  await waitForDispatch(gateway);

  expect(slow.open).toBe(112);
});

test("sockets that a busy tenant frees go to one that holds fewer", async () => {
  const gateway = await startGateway({ role: "api" });
  await startDispatcher(gateway, { maxSockets: 128 });
  const first = await addSlowTenant(gateway, "first", 60);
  await eventually(() => first.open >= 110);
  const second = await addSlowTenant(gateway, "second", 20);
  await eventually(() => second.open > 0);
  await waitForDispatch(gateway);

  for (const arrival of first.arrivals.slice(60)) arrival.answer(200);

  await eventually(() => second.open >= 30);
  await waitForDispatch(gateway);
  expect(first.open + second.open).toBeLessThan(128);
});

test("one tenant's new destinations that hang leave room for another's new one", async () => {
  const gateway = await startGateway({ role: "api" });
  await startDispatcher(gateway, { maxSockets: 64 });
  const hanging = await startReceiver([HANG]);
  await addDestinations(gateway, hanging, "hanging", 60);
  await gateway.send("{}", { tenant: "hanging" });
  await hanging.received(42);

  await waitForDispatch(gateway);

  expect(hanging.arrivals).toHaveLength(42);
});

test("a worker that starts with a fan-out waiting serves another tenant in its first cycle", async () => {
  const gateway = await startGateway({ role: "api" });
  const receiver = await startReceiver([HANG]);
  await addDestinations(gateway, receiver, "crowd", 100);
  await addDestinations(gateway, receiver, "other", 1);
  await gateway.send('"crowd"', { tenant: "crowd" });
  await gateway.send('"other"', { tenant: "other" });

  // New destinations get five of these sockets, and none is ever freed.
  await startDispatcher(gateway, { maxSockets: 8 });

  expect((await receiver.received(5)).map(({ text }) => text)).toContain('"other"');
});

test("a request that this machine cannot make costs no attempt, and is retried once a poll", async () => {
  const gateway = await startGateway({ role: "api" });
  const fields = { retry: { maxAttempts: 1 }, breaker: { failures: 1 } };
  const lane = await addLane(gateway, [200], fields);
  const [event] = await gateway.sendMany(10);
  const worker = await startDispatcher(gateway, { isShort: true });

  await eventually(() => worker.polls >= 10 && worker.sender.calls >= 8);
  // The lane's window is four.
  expect(worker.sender.calls).toBeLessThanOrEqual(4 * (worker.polls + 1));
  expect(worker.dispatcher.problem).toBeNull();

  gateway.clock.advance("15s");
  const { calls } = worker.sender;
  await eventually(() => worker.sender.calls > calls);
  gateway.clock.advance("15s");
  expect(await eventually(() => worker.dispatcher.problem)).toMatch(/No request/);

  worker.sender.isShort = false;
  await gateway.drained();
  expect(lane.receiver.arrivals).toHaveLength(10);
  expect(await lane.transitions()).toEqual([]);
  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 1 });
  expect(worker.dispatcher.problem).toBeNull();
});

test("two shortages that are far apart are not taken for one long one", async () => {
  const gateway = await startGateway({ role: "api" });
  const { path } = await addLane(gateway, [200]);
  const worker = await startDispatcher(gateway, { isShort: true });
  const inFlight = async () => (await gateway.get(`${path}/lane`)).inFlight;
  await gateway.send();
  await eventually(() => worker.sender.calls > 0);
  await gateway.post(`${path}/pause`);
  await eventually(async () => (await inFlight()) === 0);
  const { calls } = worker.sender;

  gateway.clock.advance("1h");
  await gateway.post(`${path}/resume`);
  await eventually(() => worker.sender.calls > calls + 1);

  expect(worker.dispatcher.problem).toBeNull();
});
