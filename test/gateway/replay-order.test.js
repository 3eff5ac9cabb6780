import { expect, test } from "vitest";
import { addDeadLetters, bodies, ended } from "../support/dead-letters.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, startWorkers, waitForDispatch } from "../support/lanes.js";
import { HANG } from "../support/receiver.js";

const KEY = { orderingKey: "order-7" };

const addKeyedDeadLetters = (gateway, count, fields) =>
  addDeadLetters(gateway, "default", count, { fields, eventOf: () => KEY });

const replay = (gateway, filter = {}, perSecond = 100) =>
  gateway.post("/v1/replays", { filter, perSecond });

async function finish(gateway, ...replays) {
  for (const started of replays) await ended(gateway, started);
  await gateway.drained();
}

test("newer events of a key wait for its replay, whether queued before it or during it", async () => {
  const [gateway] = await startWorkers(2);
  const lane = await addKeyedDeadLetters(gateway, 12);
  await gateway.post(`${lane.path}/pause`);
  await gateway.send("12", KEY);

  const started = await replay(gateway, {}, 30);
  await gateway.post(`${lane.path}/resume`);
  await gateway.send("13", KEY);
  await finish(gateway, started);

  expect(lane.texts()).toEqual(bodies(14));
  expect(lane.receiver.mostOpen).toBe(1);
});

test("a replay follows the order of the events, not of their deliveries", async () => {
  const gateway = await startGateway();
  const early = await gateway.sendMany(3, () => KEY);
  const lane = await addLane(gateway, [400]);
  await gateway.send("3", KEY);
  for (const { id } of early) {
    await gateway.post(`/v1/events/${id}/deliveries`, { destinationId: lane.id });
  }
  await gateway.drained();
  lane.receiver.script = [200];

  await finish(gateway, await replay(gateway, {}, 10));

  expect(lane.texts().slice(4)).toEqual(bodies(4));
});

test("two replays of one key are merged by the age of their events", async () => {
  const gateway = await startGateway();
  const eventOf = (index) => ({ ...KEY, type: index % 2 ? "odd" : "even" });
  const lane = await addDeadLetters(gateway, "default", 8, { eventOf });
  await gateway.post(`${lane.path}/pause`);

  const odd = await replay(gateway, { eventType: "odd" });
  const even = await replay(gateway, { eventType: "even" }, 10);
  await gateway.post(`${lane.path}/resume`);
  await finish(gateway, odd, even);

  expect(lane.texts()).toEqual(bodies(8));
});

test("a newer event that gives way keeps its Retry-After", async () => {
  const gateway = await startGateway();
  const lane = await addKeyedDeadLetters(gateway, 2, { retry: SLOW });
  lane.receiver.script = [{ status: 500, headers: { "retry-after": "3600" } }, 200];
  const newer = await gateway.send("2", KEY);
  await gateway.attempted(newer);

  await replay(gateway);
  await gateway.delivery(lane.events[1], ({ status }) => status === "succeeded");
  await waitForDispatch(gateway);
  expect((await gateway.delivery(newer)).waitingFor.kind).toBe("retry-after");

  gateway.clock.advance("2h");
  await gateway.drained();
  expect(lane.texts()).toEqual(["2", "0", "1", "2"]);
});

test("a request in flight keeps its turn, and cancelling the replay frees the key", async () => {
  const gateway = await startGateway();
  const lane = await addKeyedDeadLetters(gateway, 3, { timeout: "10m" });
  lane.receiver.script = [HANG, 200];
  await gateway.send("3", KEY);
  const [inFlight] = await lane.receiver.received(1);

  const { id } = await replay(gateway, {}, 0.001);
  await gateway.send("4", KEY);
  await gateway.delivery(lane.events[0], ({ status }) => status === "pending");
  inFlight.answer(200);
  await gateway.finished(lane.events[0]);
  await gateway.finished(await gateway.send("99", { orderingKey: "order-8" }));
  await gateway.post(`/v1/replays/${id}/cancel`);
  await gateway.drained();
  await gateway.finished(await gateway.send("5", KEY));

  expect(lane.texts()).toEqual(["3", "0", "99", "4", "5"]);
  expect(lane.receiver.mostOpen).toBe(1);
});
