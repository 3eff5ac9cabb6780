import { expect, test } from "vitest";
import { clientOf } from "../support/client.js";
import { storedText } from "../support/databases.js";
import { addDeadLetters, ended } from "../support/dead-letters.js";
import { SLOW, startGateway, startProcess } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { startReceiver } from "../support/receiver.js";

/** Every name leads to this machine, so no URL that a tenant sets can send anything out. */
const resolve = async () => [{ address: "127.0.0.1", family: 4 }];

test("a tenant reads its history, replays, sends a test and manages its secret", async () => {
  const gateway = await startGateway();
  const own = await addDeadLetters(gateway, "acme", 3);
  const other = await addDeadLetters(gateway, "globex", 2);
  const portal = await openPortal(gateway, "acme");

  expect(await portal.get("/v1/caller")).toMatchObject({ scope: "portal", tenant: "acme" });
  expect((await portal.get("/v1/dead-letters/summary")).data).toMatchObject([{ count: 3 }]);
  expect((await portal.get("/v1/status")).deadLetters.rejected).toBe(3);
  const [single] = await portal.deliveries();
  await portal.post(`/v1/deliveries/${single.id}/replay`);

  const replay = async (filter) => ended(portal, await portal.post("/v1/replays", { filter }));
  for (const filter of [{ tenant: "globex" }, { destinationId: other.id }]) {
    expect(await replay(filter)).toMatchObject({ total: 0, replayed: 0 });
  }
  expect(await replay({})).toMatchObject({ total: 2, replayed: 2 });
  await portal.post(`${own.path}/test`);
  await gateway.drained();
  expect([own.texts().length, other.texts().length]).toEqual([4, 0]);

  const rotated = await portal.post(`${own.path}/rotate-secret`);
  expect(await portal.get(`${own.path}/secret`)).toEqual(rotated);
});

test("a tenant sets none of the operator's fields, and has at most 50 destinations", async () => {
  const portal = await openPortal(await startGateway({ resolve, role: "api" }), "acme");
  const target = { url: "https://receiver.test/" };
  const { id, tenant } = await portal.addDestination(target, { eventTypes: ["invoice.*"] });
  const path = `/v1/destinations/${id}`;
  expect(tenant).toBe("acme");

  for (const field of [
    { sources: ["system"] },
    { timeout: "1s" },
    { retry: { maxAttempts: 2 } },
    { breaker: false },
    { limits: { concurrency: 1 } },
    { tenant: "globex" },
  ]) {
    const created = await portal.request("POST", "/v1/destinations", { ...target, ...field });
    const patched = await portal.request("PATCH", path, field);
    expect([field, created.status, patched.status]).toEqual([field, 403, 403]);
  }
  expect((await portal.request("PATCH", path, { limits: null })).status).toBe(403);

  const more = Array.from({ length: 52 }, () => portal.request("POST", "/v1/destinations", target));
  const refused = (await Promise.all(more)).filter(({ status }) => status !== 201);
  expect(refused.map(({ status }) => status)).toEqual([409, 409, 409]);
  expect((await portal.request("DELETE", path)).status).toBe(204);
});

test("a tenant lifts its own pause, but not the operator's, and resets no breaker", async () => {
  const gateway = await startGateway();
  const breaker = { failures: 1, cooldown: "1h", maxCooldown: "1h" };
  const lane = await addLane(gateway, [500], { tenant: "acme", retry: SLOW, breaker });
  const portal = await openPortal(gateway, "acme");
  const act = async (action) => (await portal.request("POST", `${lane.path}/${action}`)).status;

  await gateway.post(`${lane.path}/pause`);
  expect([await act("resume"), await act("pause"), await act("resume")]).toEqual([403, 200, 403]);
  await gateway.post(`${lane.path}/resume`);

  await portal.post(`${lane.path}/test`);
  await lane.breakerIs("open");
  expect([await act("resume"), await act("pause"), await act("resume")]).toEqual([403, 200, 200]);
  const patched = await portal.patch(lane.path, { eventTypes: ["a"] });
  expect(patched).toMatchObject({ status: "active", health: { breaker: "open" } });
});

test("a URL that a tenant sets reaches no private address, and no stored header follows it", async () => {
  const gateway = await startGateway({ resolve });
  const receiver = await startReceiver();
  const named = `http://receiver.test:${receiver.port}`;
  const fields = { tenant: "acme", headers: { "x-token": "the operator's" } };
  const { id } = await gateway.addDestination({ url: `${named}/hooks` }, fields);
  const path = `/v1/destinations/${id}`;
  const portal = await openPortal(gateway, "acme");
  const outcome = async () => portal.finished(await portal.post(`${path}/test`));

  for (const url of [receiver.url, receiver.url.replace("127.0.0.1", "localhost")]) {
    await expect(portal.addDestination({ url })).rejects.toThrow(/400 .*not a public address/);
    await expect(portal.patch(path, { url })).rejects.toThrow(/400 .*not a public address/);
  }

  await portal.patch(path, { url: `${named}/hooks`, headers: { "x-own": "1" } });
  expect((await outcome()).status).toBe("succeeded");

  const moved = await portal.patch(path, { url: `${named}/admin` });
  await gateway.patch(path, { description: "The operator leaves the URL alone." });
  expect(Object.keys(moved.headers)).toEqual(["x-token", "x-own"]);
  expect(await outcome()).toMatchObject({ status: "dead", reason: "blocked" });
  expect(receiver.arrivals).toHaveLength(1);

  const url = `http://other.test:${receiver.port}`;
  const elsewhere = await portal.patch(path, { url, headers: { ...moved.headers, "x-new": "1" } });
  expect(Object.keys(elsewhere.headers)).toEqual(["x-new"]);
});

test("a token travels in the link's fragment, and reaches no log, list or table", async () => {
  const flags = ["--log-level", "debug", "--public-url", "https://hooks.test"];
  const gateway = await startProcess({ flags });
  const link = await gateway.post("/v1/portal-links", { tenant: "acme" });
  const portal = clientOf(gateway.url, link.token);

  await portal.get("/v1/destinations");
  await portal.request("GET", `/v1/sources?token=${link.token}`);
  const { data } = await gateway.get("/v1/portal-links");
  await gateway.program.stop("SIGTERM");

  expect(link.url).toBe(`https://hooks.test/#token=${link.token}`);
  expect(data).toMatchObject([{ id: link.id, tenant: "acme" }]);
  const { stdout, stderr } = gateway.program;
  const kept = [JSON.stringify(data), stdout, stderr, await storedText(gateway.database)];
  expect(kept.map((text) => text.includes(link.token))).not.toContain(true);
});
