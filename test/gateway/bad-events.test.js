import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";
import { HANG } from "../support/receiver.js";

const isBad = ({ text }) => text.includes("bad");
const bodies = (word) => (index) => ({ body: `"${word} ${index}"` });
const messageOf = async (gateway, lane) => (await gateway.get(`${lane.path}/lane`)).message;

test("good events do not wait behind a batch of bad ones", async () => {
  const gateway = await startGateway();
  const script = (arrival) => (isBad(arrival) ? 500 : 200);
  const lane = await addLane(gateway, script, { breaker: { cooldown: "1m" }, retry: SLOW });
  await gateway.sendMany(1000, bodies("bad"));
  await lane.breakerIs("open");
  const good = await gateway.sendMany(15, bodies("good"));
  const sentBefore = lane.receiver.arrivals.length;

  gateway.clock.advance("1m");
  for (const event of good) await gateway.finished(event);

  const since = lane.receiver.arrivals.slice(sentBefore);
  const lastGood = since.findLastIndex((arrival) => !isBad(arrival));
  expect(since.slice(0, lastGood).filter(isBad).length).toBeLessThan(50);
});

test("retries that hang leave room for new events", async () => {
  const gateway = await startGateway();
  const script = (arrival) => (isBad(arrival) ? HANG : 200);
  const limits = { concurrency: 4 };
  const retry = { ...SLOW, base: "5m" };
  const lane = await addLane(gateway, script, { timeout: "10m", retry, limits });
  const bad = await gateway.sendMany(4, bodies("bad"));
  const first = [...(await lane.receiver.received(4))];
  gateway.clock.advance("2s");
  for (const arrival of first) arrival.answer(500);
  for (const event of bad) await gateway.attempted(event);

  gateway.clock.advance("5m");
  await lane.receiver.received(7);
  const good = await gateway.finished(await gateway.send('"good"'));
  await waitForDispatch(gateway);

  expect(good.status).toBe("succeeded");
  expect(lane.receiver.arrivals.filter(isBad)).toHaveLength(7);
  gateway.clock.advance("2s");
  expect(await messageOf(gateway, lane)).toContain("has yet to answer the 3 in flight");
});

test("new events that keep a lane busy leave room for a retry", async () => {
  const gateway = await startGateway();
  const retry = { ...SLOW, base: "5m" };
  const lane = await addLane(gateway, [HANG], {
    timeout: "10m",
    retry,
    limits: { concurrency: 4 },
  });
  const failed = await gateway.send('"failed once"');
  const [first] = await lane.receiver.received();
  gateway.clock.advance("2s");
  first.answer(500);
  await gateway.attempted(failed);
  await gateway.sendMany(3, bodies("new"));
  await lane.receiver.received(4);
  // A loaded machine may have claimed one too late to count as new.
  const query = await connectTo(gateway.database);
  await query("update reknock.delivery_queue set run_started_at = leased_at");

  gateway.clock.advance("5m");
  await lane.receiver.received(5);

  expect(lane.texts()[4]).toBe('"failed once"');
});

test("a lane says so while a full streak of failures waits for a request in flight", async () => {
  const gateway = await startGateway();
  const options = { timeout: "10m", retry: SLOW, breaker: { failures: 11, cooldown: "1m" } };
  const lane = await addLane(gateway, [HANG, 500], options);
  await gateway.send();
  await lane.receiver.received();
  for (let count = 0; count < 11; count++) await gateway.attempted(await gateway.send());

  expect(await messageOf(gateway, lane)).toBe(
    "The last 11 requests failed. The rest wait for a request to succeed, and the breaker opens if none does.",
  );
});

test("a retry with few attempts goes before many that have been due longer", async () => {
  const gateway = await startGateway();
  const retry = { schedule: ["1ms", "10m", "1d"], jitter: "none", maxAge: null };
  const lane = await addLane(gateway, [500], { breaker: false, retry, limits: { concurrency: 1 } });
  await gateway.sendMany(8, bodies("bad"));
  await lane.receiver.received(16);
  await gateway.patch(lane.path, { retry: { schedule: ["11m", "10m", "1d"] } });
  await gateway.attempted(await gateway.send('"young"'));

  gateway.clock.advance("12m");
  await lane.receiver.received(17 + 9);

  expect(lane.texts().slice(17, 19)).toContain('"young"');
});

test("an event type that always fails is named, and does not open the breaker", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, (arrival) => (isBad(arrival) ? 500 : 200), { retry: SLOW });
  const refund = { type: "refund.made" };
  for (let count = 0; count < 6; count++) {
    await gateway.attempted(await gateway.send('"bad"', refund));
    await gateway.finished(await gateway.send());
  }

  const events = await gateway.sendMany(50, () => ({ body: '"bad"', ...refund }));
  for (const event of events) await gateway.attempted(event);

  expect(await lane.transitions()).toEqual([]);
  expect(await messageOf(gateway, lane)).toBe(
    'Events of type "refund.made" keep failing, while others are delivered.',
  );

  await gateway.patch(lane.path, { retry: { maxAttempts: 1 } });
  gateway.clock.advance("2h");
  for (const event of events) await gateway.finished(event);
  expect(await messageOf(gateway, lane)).toMatch(/^The last \d+ attempts failed/);
});

test("a probe is of an event type that has not failed", async () => {
  const gateway = await startGateway();
  const breaker = { failures: 1, cooldown: "1m" };
  const lane = await addLane(gateway, [500], { breaker, retry: SLOW });
  await gateway.attempted(await gateway.send('"failed"', { type: "refund.made" }));
  gateway.clock.advance("1s");
  await gateway.send('"other type"', { type: "order.paid" });
  await gateway.send('"newer"', { type: "refund.made" });

  gateway.clock.advance("1m");
  await eventually(() => lane.texts().length === 2);

  expect(lane.texts()[1]).toBe('"other type"');
});
