import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { addDeadLetters, ended } from "../support/dead-letters.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal, withKey } from "../support/portal.js";
import { addSource } from "../support/sources.js";
import { svixRoutesOf } from "./svix/routes.js";

// These walk the OpenAPI document and the Svix API, and fail for a route that has no rule here. A
// route of the Svix API has the rule of its counterpart under /v1.

const OPEN = ["health", "readiness", "receiveFromProvider", "checkSourceUrl"];

/** By who may call them, besides an admin key with no tenant. "own" is a tenant's key. */
const RULES = {
  "read own portal": `
    getCaller getStatus getCounts listEvents getEvent getPayload listDeliveries getDelivery
    summariseDeadLetters listReplays getReplay listDestinations getDestination getLane
    listTransitions getDestinationCounts getRetryPolicy listEventTypes getEventType
    previewExpressions`,
  "own portal": `
    replayDelivery retryDelivery createReplay cancelReplay createDestination updateDestination
    deleteDestination getSecret rotateSecret pauseDestination resumeDestination testDestination
    backfillDestination disableDestination`,
  "read own": `
    getDestinationSettings listJobs getJob listSources getSource listPortalLinks listTenants getTenant
    listAuditEntries`,
  own: `
    putDestination retryDestination cancelDelivery cancelDeliveries deliverEvent signEvent purgeEvents
    createJob cancelJob createSource putSource updateSource rotateSourceSecret deleteSource
    createPortalLink revokePortalLink putTenant updateTenant erasePayload eraseResponses`,
  "send own": "sendEvent sendBatch",
  "read metrics": "metrics",
  nobody: "deleteTenant createKey listKeys revokeKey putEventType deleteEventType",
};

const ALLOWED = new Map(
  Object.entries(RULES).flatMap(([callers, names]) =>
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, callers.split(" ")]),
  ),
);

function mayCall({ name }, scope, hasTenant) {
  const callers = ALLOWED.get(name);
  if (scope === "portal") return callers.includes("portal");
  return (scope === "admin" || callers.includes(scope)) && (!hasTenant || callers.includes("own"));
}

async function nativeRoutesOf(gateway, ids) {
  const { paths } = await gateway.get("/openapi.json");
  return Object.entries(paths).flatMap(([template, methods]) =>
    Object.entries(methods).map(([method, { operationId }]) => ({
      name: operationId,
      label: operationId,
      method: method.toUpperCase(),
      body: BODIES[operationId],
      path: template.replace(/\{\w+\}/, ids[template.split("/")[2]] ?? "none"),
      collections: template.includes("{") ? [template.split("/")[2]] : [],
      missingStatus: 404,
    })),
  );
}

const APIS = { native: nativeRoutesOf, svix: svixRoutesOf };

/**
 * Each route that needs a key, with the ids from `ids` that its path asks for. Deletions are last.
 * Logging out would end the token that the other routes need.
 */
async function routesOf(gateway, ids, { apis = Object.keys(APIS), ownTenant } = {}) {
  const routes = await Promise.all(apis.map((api) => APIS[api](gateway, ids, ownTenant)));
  return routes
    .flat()
    .filter(({ name }) => !OPEN.includes(name) && name !== "logout")
    .map((route) => ({
      ...route,
      // The catalogue is the same for all tenants.
      hasId: route.collections.some((collection) => collection !== "event-types"),
    }))
    .sort((a, b) => (a.method === "DELETE") - (b.method === "DELETE"));
}

const url = "https://receiver.invalid/";

/** Valid input for the routes that act on an id, so that it is the id that decides the answer. */
const BODIES = {
  backfillDestination: { since: "2020-01-01" },
  putDestination: { url },
  putSource: { name: "a", provider: "github", secret: "a" },
  rotateSourceSecret: { secret: "b" },
  signEvent: { url, secret: "whsec_MfKQ9r8GKYqrTwjU" },
  deliverEvent: { destinationId: "spare" },
};

function call(client, { method, path, body = {} }, headers) {
  return client.request(method, path, method === "GET" ? undefined : body, headers);
}

/** One of everything, all of it the tenant's. Named as the paths name them. */
async function furnish(gateway, tenant) {
  const lane = await addDeadLetters(gateway, tenant, 1);
  const portal = await openPortal(gateway, tenant);
  const admin = await withKey(gateway, "admin", { tenant });
  const replay = await portal.post("/v1/replays", { filter: { eventType: "unsent" } });
  await ended(portal, replay);
  await gateway.put("/v1/event-types/thing.happened");
  await gateway.put("/v1/destinations/spare", { url, tenant, status: "paused" });

  return {
    destinations: lane.id,
    events: lane.events[0].id,
    deliveries: (await gateway.delivery(lane.events[0])).id,
    replays: replay.id,
    jobs: (await admin.post("/v1/jobs", { kind: "cancel", filter: {}, dryRun: true })).id,
    sources: (await admin.post("/v1/sources", BODIES.putSource)).id,
    "portal-links": (await openPortal(gateway, tenant)).link.id,
    keys: admin.apiKey.id,
    tenants: tenant,
  };
}

const withCatalogue = (ids) => ({ ...ids, "event-types": "thing.happened" });

/** Every kind of caller that is confined to the tenant. */
async function callersOf(gateway, tenant) {
  const keys = ["read", "send", "admin"].map(async (scope) => [
    scope,
    await withKey(gateway, scope, { tenant }),
  ]);
  return [...(await Promise.all(keys)), ["portal", await openPortal(gateway, tenant)]];
}

/** The Svix API is asked for the ids in the caller's own application, and in the one of `ids`. */
async function expectHidden([scope, client], gateway, hidden) {
  const ids = withCatalogue(hidden);
  const ownTenant = (client.apiKey ?? client.link).tenant;
  const inOwn = await routesOf(gateway, ids, { apis: ["svix"], ownTenant });
  const reading = inOwn.filter(({ hasId, method }) => hasId || method === "GET");

  for (const route of [...(await routesOf(gateway, ids)), ...reading]) {
    if (!route.collections.every((collection) => collection in ids)) continue;
    // The caller has the application that this names, unless it is a stranger.
    if (route.label === "POST /app" && ownTenant === route.body.uid) continue;
    const { status, bytes } = await call(client, route);
    const what = `${route.label} by ${scope}`;

    // A tenant's name is no secret id, so writing to another is refused as in any other write.
    if (!mayCall(route, scope, true) || route.name === "putTenant") expect(status, what).toBe(403);
    else if (route.hasId) expect(status, what).toBe(route.missingStatus);
    else {
      expect(route.method === "GET" ? [200] : [201, 400], what).toContain(status);
      for (const id of Object.values(hidden)) expect(String(bytes), what).not.toContain(id);
    }
  }
}

test("every route has a rule, and a key with no tenant reaches what its scope allows", async () => {
  const gateway = await startGateway({ role: "api" });
  const routes = await routesOf(gateway, {});
  expect(new Set(routes.map(({ name }) => name))).toEqual(new Set(ALLOWED.keys()));

  for (const scope of ["metrics", "send", "read", "admin"]) {
    const client = await withKey(gateway, scope);
    for (const route of routes.filter(({ name }) => scope !== "admin" || name !== "deleteTenant")) {
      const { status } = await call(client, route);
      expect(status !== 403, `${route.label} by ${scope}`).toBe(mayCall(route, scope, false));
    }
  }
});

test("no route answers without a key, or to a key or token that has expired or was revoked", async () => {
  const gateway = await startGateway({ role: "api" });
  const other = await startGateway({
    role: "api",
    database: gateway.database,
    clock: gateway.clock,
  });
  const links = [await openPortal(other, "acme", "1h"), await openPortal(other, "acme")];
  const keys = [await withKey(other, "admin", { expiresIn: "1h" }), await withKey(other, "admin")];
  await Promise.all([...links, ...keys].map((client) => client.get("/v1/caller")));

  gateway.clock.advance("1h");
  await gateway.delete(`/v1/portal-links/${links[1].link.id}`);
  await gateway.delete(`/v1/keys/${keys[1].apiKey.id}`);

  const logout = { label: "logout", method: "POST", path: "/api/v1/auth/logout" };
  for (const route of [...(await routesOf(gateway, {})), logout]) {
    const keyless = call(gateway, route, { authorization: null });
    const others = [...links, ...keys].map((client) => call(client, route));
    for (const { status } of await Promise.all([keyless, ...others]))
      expect(status, route.label).toBe(401);
  }
});

test("no route shows one tenant's things to another", async () => {
  const gateway = await startGateway();
  const ids = await furnish(gateway, "acme");
  const countsDead = async (client) =>
    (await client.get("/v1/counts")).data.some(({ dead }) => dead);
  const owner = await openPortal(gateway, "acme");
  await eventually(() => countsDead(owner));

  const strangers = await callersOf(gateway, "globex");
  for (const stranger of strangers) await expectHidden(stranger, gateway, ids);

  const routes = await routesOf(gateway, {}, { ownTenant: "globex" });
  const lists = routes.filter(({ name }) => name.startsWith("list"));
  for (const [scope, client] of strangers.filter(([scope]) => scope !== "send")) {
    expect(await countsDead(client)).toBe(false);
    expect(await client.get("/v1/status")).toMatchObject({
      deadLetters: { rejected: 0 },
      destinations: { total: 0 },
      sources: { unrouted: 0 },
    });

    // Neither a filter nor a cursor that lies just before the other tenant's rows reveals them.
    const cursors = [...Object.values(ids).map((id) => `cursor=${id}z`), "cursor=999"];
    const queries = [
      "tenant=acme",
      "search=acme",
      `q=${ids.events}`,
      `eventId=${ids.events}`,
      `destinationId=${ids.destinations}`,
      `resourceId=${ids.destinations}`,
      ...cursors,
      `iterator=${ids.events}z`,
      "iterator=999",
      "iterator=-0",
    ];
    for (const { path } of lists.filter((route) => !route.hasId && mayCall(route, scope, true))) {
      const answers = await Promise.all(
        queries.map((query) => client.request("GET", `${path}?${query}`)),
      );
      const listed = JSON.stringify(answers.flatMap(({ body }) => body.data ?? []));
      for (const hidden of ["acme", ids.events, ids.destinations])
        expect(listed, `${path} by ${scope}`).not.toContain(hidden);
    }
  }
});

test.each(
  Object.keys(APIS).flatMap((api) => [
    ["portal", api],
    ["admin", api],
  ]),
)("a tenant's %s reaches what is its own through the %s API", async (scope, api) => {
  const gateway = await startGateway();
  const ids = withCatalogue(await furnish(gateway, "acme"));
  const routes = await routesOf(gateway, ids, { apis: [api] });
  const scopes = scope === "admin" ? ["read", "send", "admin"] : [scope];

  for (const [each, client] of await callersOf(gateway, "acme")) {
    for (const route of scopes.includes(each) ? routes : []) {
      // This one would give the destination an address that is not the test's.
      const { status } = await call(
        client,
        route.name === "putDestination" ? { ...route, path: "/v1/destinations/spare" } : route,
      );
      const what = `${route.label} by ${each}`;
      if (mayCall(route, each, true)) expect([401, 403, 404], what).not.toContain(status);
      else expect(status, what).toBe(403);
    }
  }
});

test("a tenant's key cannot name another tenant in a write, or reach what only the operator may", async () => {
  const gateway = await startGateway({ role: "api" });
  const acme = await withKey(gateway, "admin", { tenant: "acme" });
  const tenant = "globex";
  const filter = { tenant };

  for (const [method, path, body] of [
    ["POST", "/v1/events?type=a&tenant=globex", {}],
    ["POST", "/v1/events/batch", { events: [{ type: "a", body: "1", tenant }] }],
    ["POST", "/v1/destinations", { url, tenant }],
    ["PUT", "/v1/destinations/new", { url, tenant }],
    ["POST", "/v1/destinations", { url, sources: ["system"] }],
    ["POST", "/v1/sources", { name: "a", provider: "none", tenant }],
    ["POST", "/v1/portal-links", { tenant }],
    ["POST", "/v1/replays", { filter }],
    ["POST", "/v1/deliveries/cancel", { filter }],
    ["POST", "/v1/events/purge", { filter }],
    ["POST", "/v1/jobs", { kind: "purge", filter }],
    ["PATCH", "/v1/tenants/acme", { limits: { destinations: 5 } }],
    ["PUT", "/v1/tenants/acme", { retention: "forever" }],
  ]) {
    expect((await acme.request(method, path, body)).status, `${method} ${path}`).toBe(403);
  }
  const loopback = await acme.request("POST", "/v1/destinations", { url: "http://127.0.0.1/" });
  expect(loopback.body.code).toBe("forbidden_address");

  await gateway.patch("/v1/tenants/acme", { limits: { destinations: 3 } });
  expect(await acme.put("/v1/tenants/acme", { displayName: "Acme" })).toMatchObject({
    displayName: "Acme",
    limits: { destinations: 3 },
  });
  expect((await gateway.get("/v1/tenants")).data).toMatchObject([{ name: "acme" }]);
});

test("a tenant's purge or bulk cancel with an open filter touches only its own", async () => {
  const gateway = await startGateway();
  for (const tenant of ["acme", "globex"]) await addDeadLetters(gateway, tenant, 2);
  const acme = await withKey(gateway, "admin", { tenant: "acme" });

  for (const job of [
    { kind: "cancel", filter: {} },
    { kind: "purge", filter: { type: "thing.happened" }, includeUndelivered: true },
  ]) {
    const { id } = await acme.post("/v1/jobs", job);
    await eventually(async () => (await acme.get(`/v1/jobs/${id}`)).status === "done");
  }

  expect(await gateway.deliveries()).toMatchObject(
    Array(2).fill({ tenant: "globex", status: "dead" }),
  );
});

test("no route shows a portal what comes from a source, or goes where a source does", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "none", { tenant: "acme" });
  const mixed = await addLane(gateway, [400], { tenant: "acme", sources: ["api", source.id] });
  const { body: inbound } = await source.post("{}");
  const delivery = await gateway.finished(await gateway.send("{}", { tenant: "acme" }));
  const admin = await withKey(gateway, "admin", { tenant: "acme" });
  const replay = await admin.post("/v1/replays", { filter: { eventType: "a" } });
  const portal = await openPortal(gateway, "acme");
  await gateway.put("/v1/event-types/thing.happened");

  await expectHidden(["portal", portal], gateway, {
    destinations: mixed.id,
    events: inbound.id,
    deliveries: delivery.id,
    replays: replay.id,
    sources: source.id,
    "portal-links": portal.link.id,
  });
  expect(await portal.deliveries()).toEqual([]);
  expect(await portal.post("/v1/replays", { filter: {}, dryRun: true })).toEqual({ total: 0 });
  expect(await admin.deliveries()).toHaveLength(3);
});

test("no route shows a tenant's key the alerts of all tenants, though they are filed under it", async () => {
  const gateway = await startGateway();
  const pager = await addLane(gateway, [200], { tenant: "acme", sources: ["system"] });
  await ended(gateway, await gateway.post("/v1/replays", { filter: { tenant: "acme" } }));
  await pager.receiver.received(1);
  const [delivery] = await gateway.deliveries();
  await gateway.put("/v1/event-types/thing.happened");
  const admin = ["admin", await withKey(gateway, "admin", { tenant: "acme" })];
  const ids = { events: delivery.eventId, deliveries: delivery.id };

  await expectHidden(admin, gateway, { ...ids, destinations: pager.id });
  await gateway.delete(pager.path);
  await expectHidden(admin, gateway, ids);
});
