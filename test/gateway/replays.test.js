import { expect, test } from "vitest";
import { addDeadLetters, bodies, ended } from "../support/dead-letters.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";

const FAST = 100_000;

const inOrder = (texts) => texts.toSorted((a, b) => a - b);

function replay(gateway, filter, perSecond = FAST) {
  return gateway.post("/v1/replays", { filter, perSecond });
}

/** The most requests by which arrivals were ever ahead of a pace. A slow machine only lowers it. */
function leadOver(perSecond, startedAt, arrivals) {
  expect(arrivals.length, "arrivals, which must be enough to show a burst").toBeGreaterThan(6);
  const times = arrivals.map(({ at }) => at - startedAt).sort((a, b) => a - b);
  return Math.max(...times.map((ms, index) => index + 1 - (ms * perSecond) / 1000));
}

test("a replay restarts its matches once each, also those that die again, and no others", async () => {
  const gateway = await startGateway();
  const chosen = await addDeadLetters(gateway, "chosen", 30);
  const other = await addDeadLetters(gateway, "other", 3);
  chosen.receiver.script = ({ text }) => (text % 2 ? 400 : 200);
  const filter = { destinationId: chosen.id };

  const dryRun = await gateway.request("POST", "/v1/replays", { filter, dryRun: true });
  expect([dryRun.status, dryRun.body]).toEqual([200, { total: 30 }]);
  expect((await gateway.get("/v1/replays")).data).toEqual([]);

  const startedAt = Date.now();
  const { status, body } = await gateway.request("POST", "/v1/replays", { filter });
  expect([status, body.status, body.total, body.perSecond]).toEqual([202, "running", 30, 100]);
  const done = await ended(gateway, body);
  await gateway.drained();

  expect(done).toMatchObject({ status: "done", total: 30, replayed: 30, skipped: 0 });
  expect(inOrder(chosen.texts())).toEqual(bodies(30));
  expect(leadOver(100, startedAt, chosen.receiver.arrivals)).toBeLessThan(6);
  expect(other.texts()).toEqual([]);
  expect((await gateway.delivery(chosen.events[0])).attempts).toMatchObject([
    { number: 1, statusCode: 400 },
    { number: 2, statusCode: 200 },
  ]);
  expect((await gateway.get("/v1/replays?status=done")).data).toEqual([
    { ...done, outcomes: { succeeded: 15, pending: 0, dead: 15 } },
  ]);
  expect(await ended(gateway, await replay(gateway, { tenant: "nobody" }))).toMatchObject({
    status: "done",
    total: 0,
  });
});

test("several workers carry a replay on after a restart, at one pace over all destinations", async () => {
  const first = await startGateway();
  const { database, clock } = first;
  const lanes = [await addDeadLetters(first, "a", 30), await addDeadLetters(first, "b", 30)];
  const api = await startGateway({ database, clock, role: "api" });
  const started = await replay(api, {}, 50);
  await lanes[0].receiver.received(3);
  await first.stop();
  const sentBefore = lanes.map(({ receiver }) => receiver.arrivals.length);

  clock.advance("1h");
  const restartedAt = Date.now();
  await Promise.all([1, 2].map(() => startGateway({ database, clock, role: "worker" })));

  expect(await ended(api, started)).toMatchObject({ status: "done", replayed: 60, skipped: 0 });
  await api.drained();
  for (const lane of lanes) expect(inOrder(lane.texts())).toEqual(bodies(30));
  const after = lanes.flatMap(({ receiver }, index) => receiver.arrivals.slice(sentBefore[index]));
  expect(leadOver(50, restartedAt, after)).toBeLessThan(4);
});

test("what piled up in a stall leaves at the replay's pace, behind live events", async () => {
  const gateway = await startGateway();
  const lane = await addDeadLetters(gateway, "default", 25);
  await gateway.patch(lane.path, { limits: { concurrency: 1 } });
  await gateway.post(`${lane.path}/pause`);
  await ended(gateway, await replay(gateway, {}, 50));
  await gateway.sendMany(3, () => ({ body: '"live"' }));

  gateway.clock.advance("1h");
  const resumedAt = Date.now();
  await gateway.post(`${lane.path}/resume`);
  await gateway.drained();

  expect(lane.texts()).toEqual([...Array(3).fill('"live"'), ...bodies(25)]);
  expect(leadOver(50, resumedAt, lane.receiver.arrivals.slice(3))).toBeLessThan(4);
});

test("a replay obeys its destination's limits and waits for its breaker", async () => {
  const gateway = await startGateway();
  const lane = await addDeadLetters(gateway, "default", 20);
  await gateway.patch(lane.path, {
    retry: SLOW,
    breaker: { failures: 3, cooldown: "1h", maxCooldown: "1h" },
    limits: { concurrency: 1, perSecond: 50 },
  });
  lane.receiver.script = [500];
  lane.receiver.mostOpen = 0;

  await ended(gateway, await replay(gateway, { destinationId: lane.id }));
  await lane.breakerIs("open");
  await waitForDispatch(gateway);
  expect(lane.texts()).toEqual(bodies(3));

  lane.receiver.script = [200];
  const resumedAt = Date.now();
  await gateway.post(`${lane.path}/resume`);
  await gateway.drained();
  expect(inOrder(lane.texts().slice(3))).toEqual(bodies(20));
  expect(leadOver(50, resumedAt, lane.receiver.arrivals.slice(3))).toBeLessThan(4);
  expect(lane.receiver.mostOpen).toBe(1);
});

test("a cancelled replay restarts no more", async () => {
  const gateway = await startGateway();
  const lane = await addDeadLetters(gateway, "default", 5);
  const { id } = await replay(gateway, {}, 0.001);
  await gateway.delivery(lane.events[0], ({ status }) => status === "succeeded");

  const cancelled = await gateway.post(`/v1/replays/${id}/cancel`);
  gateway.clock.advance("1d");
  await ended(gateway, await replay(gateway, { tenant: "nobody" }));

  expect(cancelled).toMatchObject({ status: "cancelled", total: 5, replayed: 1, skipped: 0 });
  expect(await gateway.get(`/v1/replays/${id}`)).toEqual(cancelled);
  expect(await gateway.deliveries({ status: "dead" })).toHaveLength(4);
  expect((await gateway.request("POST", `/v1/replays/${id}/cancel`)).status).toBe(409);
});

test("matches that changed, or whose destination is disabled or deleted, are skipped", async () => {
  const worker = await startGateway();
  const api = await startGateway({ database: worker.database, clock: worker.clock, role: "api" });
  const deleted = await addDeadLetters(api, "deleted", 2);
  const mended = await addDeadLetters(api, "mended", 2);
  await addLane(api, [410]);
  await api.finished(await api.send());
  await api.request("DELETE", deleted.path);
  await worker.stop();

  const started = await replay(api, {});
  await api.post(`/v1/deliveries/${(await api.delivery(mended.events[0])).id}/cancel`);
  await startGateway({ database: api.database, clock: api.clock });

  expect(await ended(api, started)).toMatchObject({
    total: 5,
    replayed: 1,
    skipped: 4,
    skippedBy: { deleted: 2, disabled: 1, changed: 1 },
  });
  await api.drained();
  expect(mended.texts()).toEqual(["1"]);
});

test("a time range of successes is sent again, in the order of its ordering keys", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [200]);
  async function deliver(count, fields) {
    await gateway.sendMany(count, () => fields);
    await gateway.drained();
    gateway.clock.advance("1h");
    return new Date(gateway.clock() - 1000).toISOString();
  }
  const since = await deliver(1, { body: '"before"' });
  const until = await deliver(12, { orderingKey: "order-7" });
  await deliver(1, { body: '"after"' });
  const firstRun = lane.receiver.arrivals.splice(0).slice(1, -1);

  const started = await replay(gateway, { status: "succeeded", since, until });
  await lane.receiver.received(12);

  const idsIn = (arrivals) => arrivals.map(({ headers }) => headers["webhook-id"]);
  expect(await ended(gateway, started)).toMatchObject({ total: 12, replayed: 12 });
  expect(idsIn(lane.receiver.arrivals)).toEqual(idsIn(firstRun));
  await expect(replay(gateway, { status: "pending" })).rejects.toThrow("only a finished delivery");
});
