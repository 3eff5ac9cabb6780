import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { clientOf, eventually } from "../support/client.js";
import { connectTo, engine, insertInOutbox, newDatabase } from "../support/databases.js";
import { startGateway, testClock } from "../support/gateway.js";
import { run } from "../support/program.js";
import { startReceiver } from "../support/receiver.js";
import { signedByGitHub } from "../support/sources.js";

const readFixture = (extension) =>
  gunzipSync(readFileSync(new URL(`fixtures/format-1.${engine}.${extension}.gz`, import.meta.url)));

const fixture = JSON.parse(readFixture("json"));

async function restoreFixture() {
  const database = await newDatabase();
  if (engine === "sqlite") writeFileSync(database, readFixture("db"));
  else await (await connectTo(database))(readFixture("sql").toString());
  return database;
}

/** Starts a gateway at the time that the fixture was written, so that nothing in it has expired. */
function open(database, role) {
  const { encryptionKey, writtenAt } = fixture;
  return startGateway({ database, role, encryptionKey, clock: testClock(writtenAt) });
}

const upgradeLog = ({ logs }) =>
  logs.map(({ message }) => message).filter((message) => message.startsWith("Upgrad"));

test("a released database gives the same responses after the upgrade, which is logged once", async () => {
  const database = await restoreFixture();
  const gateway = await open(database, "api");

  expect(Object.keys(fixture.responses).length).toBeGreaterThan(20);
  for (const [path, response] of Object.entries(fixture.responses)) {
    expect(await gateway.get(path), path).toMatchObject(response);
  }
  const [delivered] = await gateway.deliveries({ status: "succeeded" });
  expect((await gateway.get(`/v1/deliveries/${delivered.id}`)).attempts[0].request).toBeNull();
  const [unrouted] = (await gateway.get("/v1/events?unrouted=true")).data;
  const payload = await gateway.request("GET", `/v1/events/${unrouted.id}/payload`);
  expect([...payload.bytes]).toEqual([0, 255, 1]);
  expect((await gateway.get("/v1/counts")).data.some(({ dead }) => dead > 0)).toBe(true);

  expect(upgradeLog(gateway).at(0)).toMatch(/from format 1 to 2, step 1 of/);
  expect(upgradeLog(gateway).at(-1)).toBe("Upgraded the database to format 2");
  expect(upgradeLog(await open(database, "api"))).toEqual([]);
});

test("its destinations are found by the paths of their URLs", async () => {
  const gateway = await open(await restoreFixture(), "api");
  const [{ id, url }] = (await gateway.get("/v1/destinations")).data;

  const search = encodeURIComponent(url.slice(url.lastIndexOf(":")));
  const { data } = await gateway.get(`/v1/destinations?search=${search}`);

  expect(data.map((found) => found.id)).toContain(id);
});

test("its tenants are listed", async () => {
  const gateway = await open(await restoreFixture(), "api");
  const lists = ["destinations", "events?limit=1000", "sources"].map((path) =>
    gateway.get(`/v1/${path}`),
  );
  const used = (await Promise.all(lists)).flatMap(({ data }) => data.map(({ tenant }) => tenant));

  const { data } = await gateway.get("/v1/tenants");
  expect(new Set(data.map(({ name }) => name))).toEqual(new Set(used));
  expect(data.length).toBeGreaterThan(1);
  expect(data.every(({ createdAt }) => Date.parse(createdAt) <= fixture.writtenAt)).toBe(true);
});

test("its destinations get their health from their history", async () => {
  const gateway = await open(await restoreFixture(), "api");
  const healthOf = async (id) => (await gateway.get(`/v1/destinations/${id}`)).health;

  await eventually(async () => (await healthOf("rejecting")).lastFailure);
  expect(await healthOf("rejecting")).toMatchObject({
    state: "failing",
    lastFailure: { statusCode: 400 },
  });
  expect(await healthOf("down")).toMatchObject({
    state: "failing",
    failingSince: expect.any(String),
    lastFailure: { message: expect.any(String) },
    backlog: 2,
  });
  expect(await healthOf("healthy")).toMatchObject({
    state: "healthy",
    lastSuccessAt: expect.any(String),
  });
});

test("its keys, portal links, sources and idempotency keys still work", async () => {
  const gateway = await open(await restoreFixture(), "api");
  const eventOf = (type) => fixture.responses["/v1/events"].data.find((one) => one.type === type);
  const callerOf = (key) => clientOf(gateway.url, key).get("/v1/caller");

  expect(await callerOf(fixture.readKey)).toMatchObject({ scope: "read" });
  expect(await callerOf(fixture.portalToken)).toMatchObject({ scope: "portal", tenant: "acme" });

  const query = { type: "healthy", tenant: "acme" };
  const repeat = await gateway.send('{"name":"Zoë"}', query, { "idempotency-key": "once" });
  expect(repeat.id).toBe(eventOf("healthy").id);

  const redelivery = await gateway.request("POST", "/in/github", "{}", {
    "x-github-event": "push",
    "x-github-delivery": "first",
    ...(await signedByGitHub("{}", fixture.sourceSecret)),
  });
  expect(redelivery.body.id).toBe(eventOf("push").id);
});

test("its pending deliveries, dead letters and outbox rows are delivered, signed and in order", async () => {
  const database = await restoreFixture();
  await insertInOutbox(await connectTo(database), { type: "healthy", tenant: "acme" });

  const api = await open(database, "api");
  const receivers = {};
  for (const id of ["healthy", "paused", "down", "rejecting"]) {
    receivers[id] = await startReceiver();
    await api.patch(`/v1/destinations/${id}`, { url: receivers[id].url });
  }
  await api.stop();

  const gateway = await open(database, "all");
  await gateway.send("3", { type: "paused", orderingKey: "order-1" });
  await gateway.post("/v1/destinations/paused/resume");
  await gateway.post("/v1/destinations/down/retry");
  await gateway.post("/v1/replays", { filter: { destinationId: "rejecting" } });
  await Promise.all([receivers.rejecting.received(2), receivers.healthy.received(1)]);
  await gateway.drained();

  const texts = (id) => receivers[id].arrivals.map(({ text }) => text);
  expect(texts("paused")).toEqual(["0", "1", "2", "3"]);
  expect(texts("down").sort()).toEqual(["0", "1"]);
  expect(texts("rejecting").sort()).toEqual(["0", "1"]);

  const [{ headers, text }] = receivers.healthy.arrivals;
  const { secret } = fixture.responses["/v1/destinations/healthy/secret"];
  const signedAt = new Date(headers["webhook-timestamp"] * 1000);
  const signature = new Webhook(secret).sign(headers["webhook-id"], signedAt, text);
  expect(headers["webhook-signature"].split(" ")).toEqual([signature, expect.any(String)]);
  expect(headers["x-token"]).toBe("hunter22");
});

test("an upgrade that fails partway changes nothing, and the next start completes it", async () => {
  const database = await restoreFixture();
  const query = await connectTo(database);
  // The name of the last table to be renamed is taken, so all the others are renamed first.
  await query("create table reknock.portal_tokens (id integer)");

  await expect(open(database, "api")).rejects.toThrow("portal_tokens");
  expect(await query("select id from reknock.lanes")).toHaveLength(5);

  await query("drop table reknock.portal_tokens");
  const gateway = await open(database, "api");
  expect(await gateway.get("/v1/deliveries")).toMatchObject(fixture.responses["/v1/deliveries"]);
});

test("a command that opens a released database says that it upgrades it", async () => {
  const args = ["keys", "list", "--json", "--database", await restoreFixture()];
  const { stdout, stderr } = await run(args);

  expect(JSON.parse(stdout)).toMatchObject([{ scope: "read" }]);
  expect(stderr).toContain("Upgraded the database to format 2");
});
