import { expect, test } from "vitest";
import { addPager } from "../support/alerts.js";
import { eventually } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { addLane, startWorkers } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { freePort } from "../support/ports.js";
import { HANG } from "../support/receiver.js";

const HEALTH_ALERTS = { eventTypes: ["destination.failing", "destination.recovered"] };

const stateIs = (lane, state) => eventually(async () => (await lane.health()).state === state);

async function idsOf(client, query) {
  return (await client.get(`/v1/destinations?${query}`)).data.map(({ id }) => id);
}

async function gauge(gateway, name) {
  const text = (await gateway.request("GET", "/metrics")).bytes.toString();
  return Number(new RegExp(`^reknock_${name} (\\d+)$`, "m").exec(text)[1]);
}

test("while deliveries fail, nothing says that all is well, on any worker or after a restart", async () => {
  const [gateway, other] = await startWorkers(2);
  const pager = await addPager(gateway, HEALTH_ALERTS);
  const scripts = {
    lost: [[404], { description: "Shop" }],
    unauthorized: [[401], {}],
    unguarded: [[500], { breaker: false, retry: SLOW }],
    stopped: [[200], { url: `http://127.0.0.1:${await freePort()}/hooks`, retry: SLOW }],
  };
  const lanes = {};
  for (const [tenant, [script, fields]] of Object.entries(scripts)) {
    lanes[tenant] = await addLane(gateway, script, { tenant, ...fields });
    await gateway.sendMany(fields.retry ? 3 : 30, () => ({ tenant }));
  }
  const fine = await addLane(gateway, [200]);
  await gateway.finished(await gateway.send());
  for (const lane of Object.values(lanes)) await stateIs(lane, "failing");
  await eventually(async () => (await gateway.get("/v1/status")).deadLetters.rejected === 60);
  await Promise.all([gateway.stop(), other.stop()]);

  const restarted = await startGateway({ database: gateway.database, clock: gateway.clock });
  const healthOf = async ({ path }) => (await restarted.get(path)).health;
  const { lost, stopped } = lanes;
  expect(await healthOf(lost)).toEqual({
    state: "failing",
    breaker: "closed",
    heldUntil: null,
    failingSince: expect.any(String),
    lastSuccessAt: null,
    lastFailure: {
      at: expect.any(String),
      statusCode: 404,
      errorKind: null,
      message: "The receiver answered 404 Not Found.",
    },
    backlog: 0,
  });
  expect(await healthOf(stopped)).toMatchObject({
    backlog: 3,
    lastFailure: { statusCode: null, errorKind: "refused" },
  });
  expect(await healthOf(fine)).toMatchObject({ state: "healthy", lastFailure: null });
  expect((await restarted.get(`${lost.path}/lane`)).message).toBe(
    "The last 30 attempts failed. The receiver answered 404 Not Found.",
  );

  const ids = Object.values(lanes).map(({ id }) => id);
  expect(await idsOf(restarted, "troubled=true")).toEqual(ids.toReversed());
  expect(await idsOf(restarted, "health=failing&search=shop")).toEqual([lost.id]);
  expect(await idsOf(restarted, "troubled=false")).toEqual([fine.id, pager.id]);
  expect(await gauge(restarted, "failing_destinations")).toBe(4);
  const portal = await openPortal(restarted, "lost");
  expect((await portal.get("/v1/status")).destinations).toMatchObject({ total: 1, failing: 1 });
  expect(await idsOf(portal, "troubled=true")).toEqual([lost.id]);

  expect(pager.all()).toEqual([]);
  gateway.clock.advance("1m");
  for (const lane of Object.values(lanes)) await pager.heard(lane, 1);
  expect(pager.about(lost)).toMatchObject([
    {
      type: "destination.failing",
      summary: expect.stringMatching(/"Shop" .* every attempt for 1m.* 404 Not Found\.$/),
      data: { failingSince: (await healthOf(lost)).failingSince, lastFailure: { statusCode: 404 } },
    },
  ]);

  lost.receiver.script = [200];
  await restarted.finished(await restarted.send("{}", { tenant: "lost" }));
  expect((await pager.heard(lost, 2))[1].type).toBe("destination.recovered");
  expect(await healthOf(lost)).toMatchObject({ state: "degraded", failingSince: null });
  gateway.clock.advance("5m");
  expect(await healthOf(lost)).toMatchObject({
    state: "healthy",
    lastFailure: { statusCode: 404 },
  });
  expect(pager.all()).toHaveLength(5);
});

test("a hanging receiver is degraded within seconds, unless other requests succeed", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [HANG, 200], { timeout: "5m" });
  const event = await gateway.send();
  const [arrival] = await lane.receiver.received();

  gateway.clock.advance("5s");
  expect(await gateway.get(`${lane.path}/lane`)).toMatchObject({
    state: "degraded",
    backlog: 1,
    troubledSince: expect.any(String),
    trouble: expect.stringMatching(/^A request has had no answer for /),
  });
  expect(await idsOf(gateway, "troubled=true")).toEqual([lane.id]);
  expect(await gauge(gateway, "degraded_destinations")).toBe(1);

  await gateway.finished(await gateway.send());
  expect((await lane.health()).state).toBe("healthy");
  arrival.answer(200);
  await gateway.finished(event);
});

test("a delivery that has been due for a minute is degraded, with no worker, unless paused", async () => {
  const gateway = await startGateway({ role: "api" });
  const lane = await addLane(gateway, [200]);
  await gateway.send();
  expect((await lane.health()).state).toBe("healthy");

  gateway.clock.advance("1m");
  const report = await gateway.get(`${lane.path}/lane`);
  expect(report).toMatchObject({ state: "degraded", trouble: "Deliveries are overdue." });
  expect((await gateway.post(`${lane.path}/pause`)).health.state).toBe("healthy");
  expect((await gateway.post(`${lane.path}/resume`)).health.state).toBe("healthy");

  await (await connectTo(gateway.database))(`
    with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 10500)
    insert into reknock.delivery_queue (delivery_id, lane_id, event_id, size, stage, due_at,
      run_started_at, attempts, attempts_before_run, not_before, cancelled)
    select delivery_id || n, lane_id, event_id, size, stage, due_at, run_started_at, 0, 0, 0, 0
    from numbers, reknock.delivery_queue`);
  expect((await lane.health()).backlog).toBe(10_501);
  expect((await gateway.get(`${lane.path}/lane`)).backlog).toBe(10_501);
});

test("a delivery that expires while it waits is degraded, and a rare failure is not", async () => {
  const gateway = await startGateway();
  const waiting = await addLane(gateway, [500], { tenant: "waiting", retry: SLOW });
  await gateway.attempted(await gateway.send("{}", { tenant: "waiting" }));
  gateway.clock.advance("6m");
  expect((await waiting.health()).state).toBe("healthy");
  expect((await gateway.get("/v1/status")).destinations.retrying).toBe(1);

  await gateway.patch(waiting.path, { retry: { maxAge: "1m" } });
  await gateway.drained();
  expect(await gateway.get(`${waiting.path}/lane`)).toMatchObject({
    state: "degraded",
    trouble: "A delivery became a dead letter in the last 5 minutes.",
  });

  const lane = await addLane(gateway, [500, 200], { retry: QUICK });
  await gateway.finished(await gateway.send());
  expect((await gateway.get(`${lane.path}/lane`)).trouble).toMatch(/^1 of 2 attempts failed /);
  await gateway.sendMany(10);
  await gateway.drained();
  expect((await lane.health()).state).toBe("healthy");
});

test('alsoRetry "4xx" retries every 4xx but 410, and the published policy says so', async () => {
  const gateway = await startGateway();
  const retry = { ...QUICK, alsoRetry: ["4xx"] };
  const lane = await addLane(gateway, [400, 404, 499, 410], { retry });

  const delivery = await gateway.finished(await gateway.send());
  expect(delivery).toMatchObject({ reason: "gone", attemptCount: 4 });

  const patched = await gateway.patch(lane.path, { retry: { alsoRetry: "4xx" } });
  expect(patched.retry.alsoRetry).toEqual(["4xx"]);
  const { statuses } = await gateway.get(`${lane.path}/retry-policy`);
  expect(statuses.filter(({ verdict }) => verdict === "rejected")).toEqual([]);
  const page = await gateway.request("GET", `${lane.path}/retry-policy?format=markdown`);
  expect(page.bytes.toString()).toContain("400 to 409, 411 to 428");
  expect(page.bytes.toString()).not.toContain("Any other 4xx");

  const patch = (alsoRetry) => gateway.patch(lane.path, { retry: { alsoRetry } });
  await expect(patch(["5xx"])).rejects.toThrow('such as 404, or "4xx"');
  await expect(patch([410])).rejects.toThrow("cannot be 410");
});
