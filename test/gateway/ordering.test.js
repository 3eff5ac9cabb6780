import { expect, test } from "vitest";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { addLane, startWorkers, waitForDispatch } from "../support/lanes.js";
import { seededRandom } from "../support/random.js";
import { HANG } from "../support/receiver.js";

const KEY = { orderingKey: "order-7" };
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

test("events that share a key go one at a time, and say what they wait for", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [HANG, 200], { timeout: "10m" });
  await gateway.send("1", KEY);
  const second = await gateway.send("2", KEY);

  const [first] = await lane.receiver.received(1);
  await waitForDispatch(gateway);
  expect(lane.texts()).toEqual(["1"]);
  expect((await gateway.delivery(second)).waitingFor.kind).toBe("ordering");

  first.answer(200);
  await gateway.finished(second);
  expect(lane.texts()).toEqual(["1", "2"]);
});

test("a batch keeps its order within each key, through failures and on three workers", async () => {
  const [gateway] = await startWorkers(3);
  const random = seededRandom(1);
  const script = () => (random() < 0.3 ? 500 : 200);
  const lane = await addLane(gateway, script, { retry: QUICK, breaker: false });

  await gateway.sendMany(100, (index) => ({ orderingKey: `key-${index % 10}` }));
  await gateway.drained();

  for (const key of upTo(10)) {
    const arrived = lane
      .texts()
      .map(Number)
      .filter((number) => number % 10 === key);
    const withoutRetries = arrived.filter((number, index) => number !== arrived[index - 1]);
    expect(withoutRetries).toEqual(upTo(10).map((place) => place * 10 + key));
  }
});

test.each([
  ["is rejected", 400, SLOW],
  ["runs out of attempts", 500, { maxAttempts: 1 }],
])("the next event goes when the one before %s", async (_how, status, retry) => {
  const gateway = await startGateway();
  await addLane(gateway, [status, 200], { retry });
  const [first, second] = await gateway.sendMany(2, () => KEY);

  expect((await gateway.finished(second)).status).toBe("succeeded");
  expect((await gateway.delivery(first)).status).toBe("dead");
});

test("cancelling the head lets the next go, and cancelling another does not", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [500, 200], { retry: SLOW });
  const events = await gateway.sendMany(3, () => KEY);
  const cancel = async (event) =>
    gateway.post(`/v1/deliveries/${(await gateway.delivery(event)).id}/cancel`, {});
  await gateway.attempted(events[0]);

  await cancel(events[1]);
  await waitForDispatch(gateway);
  expect(lane.texts()).toEqual(["0"]);

  await cancel(events[0]);
  await gateway.finished(events[2]);
  expect(lane.texts()).toEqual(["0", "2"]);
});

test("a head that is cancelled in flight holds its key until it is answered", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [HANG, 200], { timeout: "10m" });
  const [first, second] = await gateway.sendMany(2, () => KEY);
  const [arrival] = await lane.receiver.received(1);

  await gateway.post(`/v1/deliveries/${(await gateway.delivery(first)).id}/cancel`, {});
  await waitForDispatch(gateway);
  arrival.answer(500);
  await gateway.finished(second);

  expect(lane.receiver.mostOpen).toBe(1);
});

test("a replay joins the end of the line", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [400, HANG, 200], { timeout: "10m" });
  const [first] = await gateway.sendMany(3, () => KEY);
  const [, second] = await lane.receiver.received(2);

  await gateway.post(`/v1/deliveries/${(await gateway.finished(first)).id}/replay`, {});
  await gateway.send("3", KEY);
  second.answer(200);
  await gateway.drained();

  expect(lane.texts()).toEqual(["0", "1", "2", "0", "3"]);
});

test("a stuck key blocks no other key, no event without one and no other destination", async () => {
  const gateway = await startGateway();
  const stuck = await addLane(gateway, ({ text }) => (text === "0" ? 500 : 200), { retry: SLOW });
  const other = await addLane(gateway, [200]);

  await gateway.sendMany(100, (index) => (index < 2 ? KEY : { orderingKey: `key-${index % 7}` }));
  await gateway.send("100");
  await Promise.all([stuck.receiver.received(100), other.receiver.received(101)]);

  expect(stuck.texts()).not.toContain("1");
  expect(other.texts()).toContain("1");
});

test("an event accepted just as the one before it settles is neither stranded nor early", async () => {
  const [gateway, ...others] = await startWorkers(3);
  const [keys, length] = [8, 15];
  const send = (number) =>
    others[number % 2].send(String(number), { orderingKey: `key-${number % keys}` });

  // Each answer leaves together with the key's next event, so the two transactions overlap.
  const sending = [];
  const lane = await addLane(gateway, ({ text }) => {
    const next = Number(text) + keys;
    if (next < keys * length) sending.push(send(next));
    return 200;
  });
  await Promise.all(upTo(keys).map(send));
  await lane.receiver.received(keys * length);
  await Promise.all(sending);
  await gateway.drained();

  expect(lane.texts().toSorted((a, b) => a - b)).toEqual(upTo(keys * length).map(String));
  expect(lane.receiver.mostOpen).toBeLessThanOrEqual(keys);
});

test("an ordered delivery's maxAge runs from when it reaches the head of its key", async () => {
  const gateway = await startGateway();
  const retry = { base: "40m", factor: 1, jitter: "none", maxAge: "1h" };
  await addLane(gateway, [500, 500, 500, 200], { retry });
  const [first, second] = await gateway.sendMany(2, () => KEY);

  await gateway.attempted(first);
  gateway.clock.advance("40m");
  await gateway.attempted(second);
  gateway.clock.advance("40m");

  expect(await gateway.finished(first)).toMatchObject({ reason: "expired", attemptCount: 2 });
  expect(await gateway.finished(second)).toMatchObject({ status: "succeeded", attemptCount: 2 });
});
