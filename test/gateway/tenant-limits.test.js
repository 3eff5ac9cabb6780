import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { connectTo, insertInOutbox } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { startWorkers, waitForDispatch } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { HANG, startReceiver } from "../support/receiver.js";

const batchOf = (count, tenant = "acme") => Array(count).fill({ type: "a", body: "{}", tenant });
const sendBatch = (gateway, events) => gateway.request("POST", "/v1/events/batch", { events });

/** A clock that moves only when the test moves it. */
function stoppedClock() {
  let now = Date.now();
  return Object.assign(() => now, {
    advanceMs(ms) {
      now += ms;
    },
  });
}

test("two processes share a tenant's rate, and a large batch borrows from the seconds after it", async () => {
  const clock = stoppedClock();
  const tenantDefaults = { limits: { eventsPerSecond: 10 } };
  const a = await startGateway({ role: "api", clock, tenantDefaults });
  const b = await startGateway({ role: "api", clock, tenantDefaults, database: a.database });

  expect((await sendBatch(a, batchOf(8))).status).toBe(202);
  const refused = await sendBatch(b, [...batchOf(1, "globex"), ...batchOf(3)]);
  expect(refused).toMatchObject({ status: 429, body: { code: "rate_limited" } });
  expect(refused.headers.get("retry-after")).toBe("1");
  expect((await a.get("/v1/events")).data).toHaveLength(8);
  expect((await sendBatch(b, [...batchOf(10, "globex"), ...batchOf(2)])).status).toBe(202);

  clock.advanceMs(1000);
  expect((await sendBatch(b, batchOf(50))).status).toBe(202);
  expect((await sendBatch(a, batchOf(1))).headers.get("retry-after")).toBe("5");

  // Over ten seconds, both are offered far more than the limit at the same moments.
  clock.advanceMs(4000);
  let accepted = 0;
  for (let step = 0; step < 20; step += 1) {
    clock.advanceMs(500);
    const answers = await Promise.all([a, b, a, b].map((each) => sendBatch(each, batchOf(3))));
    accepted += 3 * answers.filter(({ status }) => status === 202).length;
  }
  expect(accepted).toBeGreaterThanOrEqual(90);
  expect(accepted).toBeLessThanOrEqual(110);
});

test("a tenant's rate refuses no repeat, outbox row or provider, and its own limit replaces the default", async () => {
  const gateway = await startGateway({
    clock: stoppedClock(),
    tenantDefaults: { limits: { eventsPerSecond: 1 } },
  });
  const send = (key) =>
    gateway.request("POST", "/v1/events?type=a", "{}", { "idempotency-key": key });
  const first = await send("first");
  expect((await send("second")).status).toBe(429);
  expect((await send("first")).body).toEqual(first.body);

  const source = await gateway.post("/v1/sources", { name: "a", provider: "none" });
  expect((await gateway.request("POST", `/in/${source.id}`, "{}")).status).toBe(200);
  await insertInOutbox(await connectTo(gateway.database), {});
  await eventually(async () => (await gateway.get("/v1/events")).data.length === 3);

  await gateway.patch("/v1/tenants/default", { limits: { eventsPerSecond: 100 } });
  expect((await send("second")).status).toBe(202);
});

test("of many destinations created at once in two processes, only as many as the limit are", async () => {
  const [a, b] = await startWorkers(2);
  await a.put("/v1/tenants/acme", { limits: { destinations: 3 } });
  const url = "https://receiver.invalid/";
  const create = (client) => client.request("POST", "/v1/destinations", { url, tenant: "acme" });

  const answers = await Promise.all([a, b, a, b, a, b, a, b].map(create));

  expect(answers.map(({ status }) => status).sort()).toEqual([
    201, 201, 201, 409, 409, 409, 409, 409,
  ]);
  expect((await create(await openPortal(a, "acme"))).body.code).toBe("limit_reached");
  expect(await a.post("/v1/destinations", { url, tenant: "globex" })).toMatchObject({
    tenant: "globex",
  });
});

test("two workers keep to a tenant's concurrency over all its destinations, and hold up no other", async () => {
  const workers = await startWorkers(2);
  const [gateway] = workers;
  await gateway.put("/v1/tenants/acme", { limits: { concurrency: 3 } });
  const receiver = await startReceiver([HANG]);
  for (let count = 0; count < 4; count += 1)
    await gateway.addDestination(receiver, { tenant: "acme", timeout: "10m" });

  await Promise.all(workers.map((worker) => worker.sendMany(10, () => ({ tenant: "acme" }))));
  await receiver.received(3);
  await waitForDispatch(...workers);
  expect(receiver.arrivals).toHaveLength(3);

  receiver.script = () => new Promise((resolve) => setTimeout(resolve, 2, 200));
  for (const arrival of receiver.arrivals.slice()) arrival.answer(200);
  await gateway.drained();
  expect(receiver.arrivals).toHaveLength(80);
  expect(receiver.mostOpen).toBe(3);
});
