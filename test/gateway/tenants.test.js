import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { connectTo, insertInOutbox } from "../support/databases.js";
import { addDeadLetters } from "../support/dead-letters.js";
import { QUICK, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal, withKey } from "../support/portal.js";
import { startReceiver } from "../support/receiver.js";

const namesOf = ({ data }) => data.map(({ name }) => name);
const NO_LIMITS = { eventsPerSecond: null, destinations: null, concurrency: null };

test("a tenant exists from its first use of any kind, and shows its usage and health", async () => {
  const gateway = await startGateway();
  await addDeadLetters(gateway, "by-destination", 3);
  const paused = await addLane(gateway, [200], {
    tenant: "by-destination",
    status: "paused",
    eventTypes: ["held"],
  });
  await gateway.send("{}", { tenant: "by-destination", type: "held", destinationId: paused.id });
  await gateway.send("{}", { tenant: "by-event" });
  await gateway.post("/v1/sources", { name: "a", provider: "none", tenant: "by-source" });
  await openPortal(gateway, "by-link");
  await withKey(gateway, "send", { tenant: "by-key" });
  await insertInOutbox(await connectTo(gateway.database), { tenant: "by-outbox" });

  await eventually(async () => (await gateway.get("/v1/tenants")).data.length === 6);
  expect(namesOf(await gateway.get("/v1/tenants"))).toEqual([
    "by-outbox",
    "by-key",
    "by-link",
    "by-source",
    "by-event",
    "by-destination",
  ]);
  expect(await gateway.get("/v1/tenants/by-destination")).toEqual({
    name: "by-destination",
    alias: null,
    displayName: "",
    metadata: {},
    limits: NO_LIMITS,
    retention: null,
    status: "active",
    usage: { destinations: 2, backlog: 1, deadLetters: 3 },
    health: { failing: 1, degraded: 0 },
    createdAt: expect.any(String),
    updatedAt: expect.any(String),
  });
});

test("a tenant is created, edited, searched for and paged through, whatever its name", async () => {
  const gateway = await startGateway({ role: "api" });
  const name = "Öl & Söhne/100%";
  const path = `/v1/tenants/${encodeURIComponent(name)}`;
  const input = {
    displayName: "Big_Shop",
    metadata: { plan: "pro", crm: { id: 7 } },
    limits: { destinations: 2 },
    retention: "7d",
  };

  expect((await gateway.request("PUT", path, input)).status).toBe(201);
  const patched = await gateway.patch(path, {
    metadata: { plan: null },
    limits: { concurrency: 4 },
    retention: null,
  });
  expect(patched).toMatchObject({
    name,
    displayName: "Big_Shop",
    retention: null,
    limits: { destinations: 2, concurrency: 4 },
  });
  expect(patched.metadata).toEqual({ crm: { id: 7 } });
  expect(await gateway.request("PUT", path, patched)).toMatchObject({
    status: 200,
    body: { ...patched, updatedAt: expect.any(String) },
  });

  await gateway.put("/v1/tenants/bigxshop-1000");
  for (const search of ["öl", "ÖL &", "100%", "big_"]) {
    expect(namesOf(await gateway.get(`/v1/tenants?${new URLSearchParams({ search })}`))).toEqual([
      name,
    ]);
  }
  const first = await gateway.get("/v1/tenants?limit=1");
  expect(namesOf(await gateway.get(`/v1/tenants?cursor=${first.nextCursor}`))).toEqual([name]);

  const deep = `{"metadata":{"a":${"[".repeat(9999)}${"]".repeat(9999)}}}`;
  for (const [method, target, body, detail] of [
    ["PATCH", "/v1/tenants/nobody", {}, 'There is no tenant "nobody"'],
    ["PUT", "/v1/tenants/acme%20", {}, "starts or ends with a space"],
    ["PATCH", path, { name: "other" }, "name cannot change"],
    ["PATCH", path, { limits: { eventPerSecond: 5 } }, 'Did you mean "eventsPerSecond"'],
    ["PATCH", path, { retention: 7 }, "retention must be a duration"],
    ["PATCH", path, { metadata: { a: "x".repeat(9000) } }, "at most 8KB"],
    ["PATCH", path, deep, "nested at most 50 deep"],
  ]) {
    expect((await gateway.request(method, target, body)).body.detail).toContain(detail);
  }
});

test("a tenant's retention works both shorter and longer than the gateway's", async () => {
  const gateway = await startGateway({ retention: "2s" });
  const receiver = await startReceiver();
  const retentions = { longer: "2h", forever: "forever", usual: null };
  for (const [tenant, retention] of Object.entries(retentions)) {
    await gateway.put(`/v1/tenants/${tenant}`, { retention });
    await gateway.addDestination(receiver, { tenant, eventTypes: ["thing.*"] });
    await gateway.sendMany(2, (index) => ({ tenant, type: index ? "unrouted" : "thing.happened" }));
  }
  const left = async ({ get }) => (await get("/v1/events")).data.map(({ tenant }) => tenant).join();
  await gateway.drained();

  gateway.clock.advance("1h");
  await eventually(async () => (await left(gateway)) === "forever,forever,longer,longer");
  gateway.clock.advance("2h");
  await eventually(async () => (await left(gateway)) === "forever,forever");
  await gateway.stop();

  const { database, clock } = gateway;
  const keeping = await startGateway({
    database,
    clock,
    retention: "forever",
    deadRetention: "2s",
  });
  await keeping.send("{}", { tenant: "usual" });
  await keeping.patch("/v1/tenants/forever", { retention: "1h" });
  expect(await eventually(async () => (await left(keeping)) === "usual")).toBe(true);
});

test("a portal gets the alerts about its own tenant's destinations, and no others", async () => {
  const gateway = await startGateway({ destinationDefaults: { retry: QUICK } });
  const pager = await addLane(gateway, [200], { tenant: "acme", sources: ["system:tenant"] });
  const operator = await addLane(gateway, [200], { tenant: "operations", sources: ["system"] });
  const { id: source } = await gateway.post("/v1/sources", {
    name: "a",
    provider: "none",
    tenant: "acme",
  });
  await addLane(gateway, [410], { tenant: "globex" });
  await addLane(gateway, [410], { tenant: "acme", sources: ["api", source] });
  const own = await addLane(gateway, [410], { tenant: "acme" });
  for (const tenant of ["globex", "acme"]) await gateway.send("{}", { tenant });

  const disabled = (lane) =>
    lane
      .texts()
      .map((text) => JSON.parse(text))
      .filter(({ type }) => type === "destination.disabled");
  await eventually(() => disabled(operator).length === 3);
  await gateway.drained();
  expect(disabled(pager)).toMatchObject([{ data: { destinationId: own.id, tenant: "acme" } }]);

  const portal = await openPortal(gateway, "acme");
  expect(await portal.deliveries({ destinationId: pager.id })).toHaveLength(pager.texts().length);
  const url = "https://receiver.invalid/";
  await portal.post("/v1/destinations", { url, sources: ["system:tenant"] });
  for (const sources of [["system"], [source]]) {
    expect((await portal.request("POST", "/v1/destinations", { url, sources })).status).toBe(403);
  }
});

test("processes with different defaults are named, until one of them stops", async () => {
  const first = await startGateway({ role: "api", destinationDefaults: { timeout: "30s" } });
  const { database } = first;
  const mismatches = async () => (await first.get("/v1/status")).mismatchedDefaults;
  await startGateway({ role: "api", database, destinationDefaults: { timeout: "30000ms" } });
  expect(await mismatches()).toEqual([]);

  const odd = await startGateway({
    role: "api",
    database,
    tenantDefaults: { limits: { concurrency: 5 } },
  });
  expect((await mismatches()).map(({ flag, variants }) => [flag, variants.length])).toEqual([
    ["--destination-defaults", 2],
    ["--tenant-defaults", 2],
  ]);
  expect(odd.logs.filter(({ level }) => level === "warn")).toHaveLength(2);
  expect(String((await first.request("GET", "/metrics")).bytes)).toContain(
    "reknock_mismatched_defaults 2",
  );

  await odd.stop();
  expect(await mismatches()).toEqual([]);
});
