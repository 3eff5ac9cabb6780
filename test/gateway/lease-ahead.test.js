import { describe, expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { startDispatcher } from "../support/dispatcher.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, startWorkers, waitForDispatch } from "../support/lanes.js";
import { HANG, startReceiver } from "../support/receiver.js";

const CONCURRENCY = 4;
const SETTINGS = { timeout: "10m", retry: SLOW, limits: { concurrency: CONCURRENCY } };

async function countLeases(query) {
  const [{ count }] = await query(
    "select count(*) as count from reknock.delivery_queue where stage = 'leased'",
  );
  return Number(count);
}

/**
 * Feeds a quick receiver until the worker holds more leases than `concurrency`, and from then on
 * leaves requests unanswered. A loaded machine can let those leases lapse before they are seen, so
 * this may take several rounds.
 */
async function withLeasesAhead(worker, api = worker) {
  let isHanging = false;
  const hanging = [];
  const lane = await addLane(
    worker,
    (arrival) => (isHanging ? hanging.push(arrival) && HANG : 200),
    SETTINGS,
  );
  const query = await connectTo(worker.database);

  await eventually(async () => {
    isHanging = false;
    for (const arrival of hanging.splice(0)) arrival.answer(200);
    const target = lane.receiver.arrivals.length + 30;
    await api.sendMany(80);
    await lane.receiver.received(target);

    isHanging = true;
    await eventually(() => hanging.length === CONCURRENCY);
    return (await countLeases(query)) > CONCURRENCY;
  });

  const answerAll = (step) => {
    isHanging = false;
    for (const arrival of hanging.splice(0)) arrival.answer(step);
  };
  return { ...lane, query, answerAll, sent: lane.receiver.arrivals.length };
}

async function expectEachSentOnce(gateway, ...receivers) {
  await gateway.drained();
  const arrivals = receivers.flatMap((receiver) => receiver.arrivals);
  const attempts = new Set(arrivals.map(({ headers }) => headers["reknock-attempt"]));
  const ids = new Set(arrivals.map(({ headers }) => headers["webhook-id"]));

  expect(attempts).toEqual(new Set(["1"]));
  expect(ids.size).toBe(arrivals.length);
}

describe("deliveries that are leased ahead", () => {
  test("are given back at no cost when the requests before them hang", async () => {
    const gateway = await startGateway();
    const { receiver, query, answerAll } = await withLeasesAhead(gateway);

    await eventually(async () => (await countLeases(query)) === CONCURRENCY);
    answerAll(200);

    await expectEachSentOnce(gateway, receiver);
    expect(receiver.mostOpen).toBe(CONCURRENCY);
  });

  test("need no poll to be claimed again, when they were the last of their lane", async () => {
    const gateway = await startGateway({ role: "api" });
    const settings = { ...SETTINGS, limits: { concurrency: 1 } };
    const hangLastButOne = (_arrival, index) => (index === 28 ? HANG : 200);
    const { receiver } = await addLane(gateway, hangLastButOne, settings);
    const query = await connectTo(gateway.database);
    await gateway.sendMany(30);
    await startDispatcher(gateway, { pollIntervalMs: 3_600_000 });

    await receiver.received(29);
    await eventually(async () => (await countLeases(query)) === 1);
    receiver.arrivals[28].answer(200);

    await expectEachSentOnce(gateway, receiver);
    expect(receiver.arrivals).toHaveLength(30);
  });

  test("do not start after a Retry-After", async () => {
    const gateway = await startGateway();
    const { receiver, query, answerAll, sent } = await withLeasesAhead(gateway);

    answerAll({ status: 429, headers: { "retry-after": "600" } });

    await eventually(async () => (await countLeases(query)) === 0);
    const pending = await gateway.deliveries({ status: "pending" });
    expect(receiver.arrivals).toHaveLength(sent);
    expect(pending.filter(({ attemptCount }) => attemptCount > 0)).toHaveLength(CONCURRENCY);
  });

  test.each([
    ["a pause", (api, id) => api.post(`/v1/destinations/${id}/pause`)],
    ["a cancel", (api) => api.post("/v1/deliveries/cancel", { filter: { status: "pending" } })],
    ["a deletion", (api, id) => api.request("DELETE", `/v1/destinations/${id}`)],
  ])("do not start after %s by another process", async (_name, stop) => {
    const worker = await startGateway();
    const api = await startGateway({ database: worker.database, role: "api" });
    const { id, receiver, query, answerAll, sent } = await withLeasesAhead(worker, api);

    await stop(api, id);
    answerAll(200);

    await eventually(async () => (await countLeases(query)) === 0);
    expect(receiver.arrivals).toHaveLength(sent);
  });

  test("do not go to a URL that has been replaced", async () => {
    const gateway = await startGateway();
    const corrected = await startReceiver();
    const { id, receiver, answerAll, sent } = await withLeasesAhead(gateway);

    await gateway.patch(`/v1/destinations/${id}`, { url: corrected.url });
    answerAll(200);

    await expectEachSentOnce(gateway, receiver, corrected);
    expect(receiver.arrivals).toHaveLength(sent);
  });

  test("are given back at no cost by a shutdown", async () => {
    const before = await startGateway();
    const { receiver, answerAll, sent } = await withLeasesAhead(before);

    before.runtime.stopClaiming();
    answerAll(200);
    await before.stop();
    expect(receiver.arrivals).toHaveLength(sent);

    await expectEachSentOnce(await startGateway({ database: before.database }), receiver);
  });
});

test("three workers keep to `concurrency` at a receiver that answers quickly", async () => {
  const workers = await startWorkers(3);
  const answerSoon = () => new Promise((resolve) => setTimeout(resolve, 1, 200));
  const { receiver } = await addLane(workers[0], answerSoon, SETTINGS);

  await Promise.all(workers.map((worker) => worker.sendMany(150)));
  await receiver.received(450);
  await waitForDispatch(...workers);

  await expectEachSentOnce(workers[0], receiver);
  expect(receiver.mostOpen).toBe(CONCURRENCY);
});
