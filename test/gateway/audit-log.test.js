import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../src/index.ts";
import { AUDIT_ACTIONS } from "../../src/model/audit-actions.ts";
import { eventually } from "../support/client.js";
import { breakInserts, connectTo, newDatabase, storedText } from "../support/databases.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal, withKey } from "../support/portal.js";

const url = "https://receiver.invalid/";

const entries = async (gateway, query = {}) =>
  (await gateway.get(`/v1/audit-log?${new URLSearchParams({ limit: 1000, ...query })}`)).data;

test("each kind of change is logged once, and neither sends nor background work are", async () => {
  const gateway = await startGateway({ destinationDefaults: { retry: SLOW, breaker: false } });
  const { post, put, patch, database } = gateway;
  const lane = await addLane(gateway, [500]);
  const [event, second] = await gateway.sendMany(2);
  const delivery = `/v1/deliveries/${(await gateway.attempted(event)).id}`;
  await gateway.attempted(second);
  await post(`${lane.path}/test`);
  for (const action of ["pause", "resume", "retry", "rotate-secret"])
    await post(`${lane.path}/${action}`);
  await gateway.get(`${lane.path}/secret`);
  await patch(lane.path, { description: "a" });
  await gateway.attempted(event, 2);
  for (const action of ["retry", "cancel", "replay"]) await post(`${delivery}/${action}`);
  await post("/v1/deliveries/cancel", { filter: { status: "pending" } });

  const spare = await addLane(gateway, [200]);
  await post(`/v1/events/${event.id}/deliveries`, { destinationId: spare.id });
  await post(`/v1/events/${event.id}/sign`, { url, secret: "whsec_MfKQ9r8GKYqrTwjU" });
  await post(`${spare.path}/backfill`, { since: "2020-01-01" });
  const replay = await post("/v1/replays", { filter: {} });
  const job = await post("/v1/jobs", { kind: "cancel", filter: {} });
  await post("/v1/jobs", { kind: "cancel", filter: {}, dryRun: true });
  const query = await connectTo(database);
  for (const [table, path, { id }] of [
    ["bulk_replays", "replays", replay],
    ["bulk_jobs", "jobs", job],
  ]) {
    await eventually(async () => (await gateway.get(`/v1/${path}/${id}`)).status === "done");
    await query(
      `update reknock.${table} set status = 'running', next_step_at = 9999999999999 where id = '${id}'`,
    );
    await post(`/v1/${path}/${id}/cancel`);
  }
  await post(`${spare.path}/disable`);
  await gateway.delete(`${delivery}/responses`);
  await gateway.delete(`/v1/events/${event.id}/payload`);
  await post("/v1/events/purge", { filter: { tenant: "default" }, includeUndelivered: true });
  await gateway.delete(lane.path);

  const source = `/v1/sources/${(await post("/v1/sources", { name: "a", provider: "github", secret: "a" })).id}`;
  await patch(source, { name: "b" });
  await post(`${source}/rotate-secret`, { secret: "b" });
  await gateway.delete(source);
  await gateway.delete(`/v1/portal-links/${(await openPortal(gateway, "default")).link.id}`);
  for (const path of [
    "/v1/event-types/a",
    "/v1/event-types/a",
    "/v1/tenants/acme",
    "/v1/tenants/acme",
  ])
    await put(path);
  const { apiKey } = await withKey(gateway, "read");
  await Promise.all(
    ["/v1/event-types/a", "/v1/tenants/acme", `/v1/keys/${apiKey.id}`].map(gateway.delete),
  );

  const actions = (await entries(gateway)).map(({ action }) => action);
  expect(actions.sort()).toEqual([...AUDIT_ACTIONS, "destination.create"].sort());
});

test("an entry names who changed what, masks secrets, and is found by each filter", async () => {
  const gateway = await startGateway({ role: "api", encryptionKey: "k".repeat(32) });
  const [deploys, portal] = [
    await withKey(gateway, "admin", { name: "deploys" }),
    await openPortal(gateway, "acme"),
  ];
  const { id, secret } = await deploys.post("/v1/destinations", {
    url,
    tenant: "acme",
    headers: { "x-token": "canary-1" },
  });
  gateway.clock.advance("1h");
  const newUrl = "https://ops:canary-2@receiver.invalid/token-in-path";
  await portal.patch(`/v1/destinations/${id}`, { url: newUrl, headers: { "x-token": "canary-3" } });

  const [update, create] = await entries(gateway, { resourceId: id });
  expect(create.actor).toEqual({ kind: "key", id: deploys.apiKey.id, name: "deploys" });
  expect(update).toEqual({
    id: expect.stringMatching(/^aud_/),
    at: expect.any(String),
    actor: { kind: "portal", id: portal.link.id, name: null },
    action: "destination.update",
    resourceId: id,
    tenant: "acme",
    changes: {
      url: { from: url, to: "https://ops:********@receiver.invalid/token-in-path" },
      headers: { from: { "x-token": "********" }, to: { "x-token": "********" } },
    },
  });
  for (const filter of [
    { actorId: portal.link.id },
    { action: update.action },
    { since: update.at },
  ]) {
    expect(await entries(gateway, filter)).toEqual([update]);
  }
  expect(await entries(gateway, { tenant: "acme", until: update.at })).toHaveLength(2);
  expect(JSON.stringify(await entries(gateway))).not.toMatch(
    new RegExp(`canary|${secret.slice(6, 14).replace(/\W/g, ".")}`),
  );

  const keys = (await gateway.get("/v1/keys")).data;
  expect(keys).toMatchObject([{ name: "deploys", lastUsedAt: expect.any(String) }]);
  expect(keys[0]).not.toHaveProperty("key");
  await gateway.stop();
  expect((await storedText(gateway.database)).includes("token-in-path")).toBe(false);
});

test("a change whose entry cannot be written is not made, and old entries are deleted", async () => {
  const gateway = await startGateway({ retention: "2s", auditRetention: "1d" });
  const { id } = await gateway.post("/v1/destinations", { url });
  const mend = await breakInserts(gateway.database, "audit_entries");

  expect(
    (await gateway.request("PATCH", `/v1/destinations/${id}`, { description: "a" })).status,
  ).toBe(500);
  expect((await gateway.request("GET", `/v1/destinations/${id}/secret`)).status).toBe(500);
  expect((await gateway.get(`/v1/destinations/${id}`)).description).toBe("");

  await mend();
  gateway.clock.advance("25h");
  await gateway.post(`/v1/destinations/${id}/pause`);
  await eventually(async () => (await entries(gateway)).length === 1);
  expect(await entries(gateway)).toMatchObject([{ action: "destination.pause" }]);
});

test("an embedding program manages tenants, keys and the catalogue, and is logged as the actor", async () => {
  const gateway = await createGateway({
    database: await newDatabase(),
    role: "api",
    minFreeDisk: "0B",
  });
  onTestFinished(() => gateway.close());

  await gateway.tenants.put("acme", { limits: { eventsPerSecond: 1 } });
  await gateway.keys.create({ scope: "send", tenant: "acme" });
  await gateway.eventTypes.put("invoice.paid");
  const acme = gateway.confinedTo("acme");

  expect((await acme.eventTypes.list()).data).toMatchObject([{ name: "invoice.paid" }]);
  await expect(acme.eventTypes.delete("invoice.paid")).rejects.toMatchObject({ code: "forbidden" });
  expect(Object.keys(acme)).not.toContain("keys");
  await acme.events.sendBatch(Array(600).fill({ type: "a", body: "{}" }));
  await expect(acme.events.send({ type: "a", body: "{}" })).rejects.toMatchObject({
    code: "rate_limited",
    retryAfterMs: expect.any(Number),
  });
  expect((await gateway.auditLog.list()).data).toMatchObject(
    Array(3).fill({ actor: { kind: "program" } }),
  );
});
