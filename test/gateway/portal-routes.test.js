import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { addDeadLetters, ended } from "../support/dead-letters.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { addSource } from "../support/sources.js";

// These walk the OpenAPI document, so a new route is held to them without being named.

const OPEN = ["health", "readiness", "receiveFromProvider"];

/** Any other route must answer a portal token with 403. */
const FOR_PORTALS = `
  getCaller getStatus getCounts listEvents getEvent getPayload
  listDeliveries getDelivery summariseDeadLetters replayDelivery retryDelivery
  createReplay listReplays getReplay cancelReplay
  createDestination listDestinations getDestination updateDestination deleteDestination
  getSecret rotateSecret pauseDestination resumeDestination testDestination backfillDestination
  getLane listTransitions getDestinationCounts getRetryPolicy`.split(/\s+/);

/** Each route that needs a key, with the id from `ids` that its path asks for. */
async function routesOf(gateway, ids) {
  const { paths } = await gateway.get("/openapi.json");
  const routes = Object.entries(paths).flatMap(([template, methods]) =>
    Object.entries(methods).map(([method, { operationId }]) => ({
      name: operationId,
      method: method.toUpperCase(),
      hasId: template.includes("{"),
      path: template.replace(/\{\w+\}/, ids[template.split("/")[2]]),
    })),
  );
  return routes.filter(({ name }) => !OPEN.includes(name));
}

const BODIES = { backfillDestination: { since: "2020-01-01" } };

function call(client, { name, method, path }, headers) {
  return client.request(method, path, method === "GET" ? undefined : (BODIES[name] ?? {}), headers);
}

/** One of everything, all of it the tenant's. Named as the paths name them. */
async function furnish(gateway, tenant) {
  const lane = await addDeadLetters(gateway, tenant, 1);
  const portal = await openPortal(gateway, tenant);
  const replay = await portal.post("/v1/replays", { filter: { eventType: "unsent" } });
  await ended(portal, replay);

  return {
    destinations: lane.id,
    events: lane.events[0].id,
    deliveries: (await gateway.delivery(lane.events[0])).id,
    replays: replay.id,
    sources: (await gateway.post("/v1/sources", { name: "a", provider: "none", tenant })).id,
    "portal-links": portal.link.id,
  };
}

async function expectHidden(portal, gateway, ids) {
  for (const route of await routesOf(gateway, ids)) {
    const { status, bytes } = await call(portal, route);

    if (!FOR_PORTALS.includes(route.name)) expect(status, route.name).toBe(403);
    else if (route.hasId) expect(status, route.name).toBe(404);
    else {
      expect(status, route.name).toBe(route.method === "GET" ? 200 : 400);
      for (const id of Object.values(ids)) expect(String(bytes), route.name).not.toContain(id);
    }
  }
}

test("no route answers without a key, or to a token that has expired or was revoked", async () => {
  const gateway = await startGateway();
  const routes = await routesOf(gateway, await furnish(gateway, "acme"));
  const expired = await openPortal(gateway, "acme", "1h");
  const revoked = await openPortal(gateway, "acme");
  await Promise.all([expired.get("/v1/caller"), revoked.get("/v1/caller")]);

  gateway.clock.advance("1h");
  await gateway.request("DELETE", `/v1/portal-links/${revoked.link.id}`);

  for (const route of routes) {
    const keyless = call(gateway, route, { authorization: null });
    for (const answer of await Promise.all([keyless, call(expired, route), call(revoked, route)])) {
      expect(answer.status, route.name).toBe(401);
    }
  }
});

test("no route shows one tenant's things to another, though their owner reaches them", async () => {
  const gateway = await startGateway();
  const ids = await furnish(gateway, "acme");
  const [owner, stranger] = [
    await openPortal(gateway, "acme"),
    await openPortal(gateway, "globex"),
  ];
  const countsDead = async (client) =>
    (await client.get("/v1/counts")).data.some(({ dead }) => dead);

  await expectHidden(stranger, gateway, ids);
  await eventually(() => countsDead(owner));
  expect(await countsDead(stranger)).toBe(false);
  expect(await stranger.deliveries({ tenant: "acme" })).toEqual([]);
  expect(await stranger.get("/v1/status")).toMatchObject({
    deadLetters: { rejected: 0 },
    destinations: { total: 0 },
  });

  const deletingLast = (a, b) => (a.method === "DELETE") - (b.method === "DELETE");
  for (const route of (await routesOf(gateway, ids)).sort(deletingLast)) {
    const { status } = await call(owner, route);
    if (FOR_PORTALS.includes(route.name)) expect([401, 403, 404], route.name).not.toContain(status);
    else expect(status, route.name).toBe(403);
  }
});

test("no route shows a tenant what comes from a source, or goes where a source does", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "none", { tenant: "acme" });
  const mixed = await addLane(gateway, [400], { tenant: "acme", sources: ["api", source.id] });
  const { body: inbound } = await source.post("{}");
  const delivery = await gateway.finished(await gateway.send("{}", { tenant: "acme" }));
  const replay = await gateway.post("/v1/replays", { filter: { tenant: "acme", eventType: "a" } });
  const portal = await openPortal(gateway, "acme");

  await expectHidden(portal, gateway, {
    destinations: mixed.id,
    events: inbound.id,
    deliveries: delivery.id,
    replays: replay.id,
    sources: source.id,
    "portal-links": portal.link.id,
  });
  expect(await portal.deliveries()).toEqual([]);
  expect(await portal.post("/v1/replays", { filter: {}, dryRun: true })).toEqual({ total: 0 });
});
