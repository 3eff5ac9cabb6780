import { randomBytes } from "node:crypto";
import { Webhook } from "svix";
import { describe, expect, test } from "vitest";
import { sharedGateway } from "../../cli/remote/shared-gateway.js";
import { eventually } from "../../support/client.js";
import { connectTo } from "../../support/databases.js";
import { withKey } from "../../support/portal.js";
import { newApplication, pageBothWays, pagesOf, refusalOf, routesOfSdk, svixOf } from "./sdk.js";

const gateway = sharedGateway();
const url = "http://127.0.0.1/never-sent-to";

describe("applications", () => {
  test("the list pages both ways and in both orders, also past an application that is gone", async () => {
    const { application } = svixOf(gateway);
    const ids = [];
    for (const name of "abcde") ids.push((await application.create({ name })).id);

    expect(await pageBothWays((page) => application.list(page))).toEqual(pagesOf(ids));
    expect(
      await pageBothWays((page) => application.list({ ...page, order: "descending" })),
    ).toEqual(pagesOf(ids.toReversed()));

    const { iterator } = await application.list({ limit: 2 });
    await application.delete(ids[1]);
    expect(await refusalOf(application.get(ids[1]))).toMatchObject({ status: 404 });
    expect((await application.list({ iterator })).data).toHaveLength(3);

    await svixOf(gateway).endpoint.create(ids[0], { url, disabled: true });
    const count = async (filter) => (await application.list(filter)).data.length;
    expect(await count({ excludeAppsWithNoEndpoints: true })).toBe(1);
    expect(await count({ excludeAppsWithDisabledEndpoints: true })).toBe(3);
  });

  test("an application is a tenant, found by id or uid, and edited through either API", async () => {
    const { application } = svixOf(gateway);
    const input = { name: "Acme", uid: "acme", metadata: { plan: "pro" }, rateLimit: 9 };
    const created = await application.create(input);
    expect(created).toMatchObject({
      ...input,
      id: expect.stringMatching(/^app_/),
      throttleRate: 9,
    });
    expect(await application.get(created.id)).toEqual(await application.get("acme"));

    const tenant = await gateway.get("/v1/tenants/acme");
    expect(tenant).toMatchObject({ alias: created.id, limits: { eventsPerSecond: null } });
    await gateway.put("/v1/tenants/acme", {
      displayName: "Acme Ltd",
      metadata: { ...tenant.metadata, seats: 4 },
      limits: { destinations: 7 },
    });
    expect(await application.patch(created.id, { metadata: { tier: "a" } })).toMatchObject({
      name: "Acme Ltd",
      rateLimit: 9,
    });
    expect(await application.update("acme", { name: "A" })).toMatchObject({
      uid: "acme",
      rateLimit: null,
    });

    const edited = await gateway.get("/v1/tenants/acme");
    expect(edited).toMatchObject({ displayName: "A", limits: { destinations: 7 } });
    expect(edited.metadata).toEqual({ seats: 4 });
  });

  test("a uid in use is a conflict, unless the request is a repeat or asks for what exists", async () => {
    const { application } = svixOf(gateway);
    const input = { name: "Globex", uid: "globex" };
    const { id } = await application.create(input, { idempotencyKey: "once" });

    expect(await application.create(input, { idempotencyKey: "once" })).toMatchObject({ id });
    expect(await application.getOrCreate(input)).toMatchObject({ id });
    expect(await refusalOf(application.create(input))).toMatchObject({
      status: 409,
      code: "conflict",
    });

    const racing = Array.from({ length: 6 }, () =>
      application.getOrCreate({ name: "R", uid: "r" }),
    );
    expect(new Set((await Promise.all(racing)).map(({ id }) => id)).size).toBe(1);
  });

  test("updates that race to create one application or endpoint all succeed", async () => {
    const { application, endpoint } = svixOf(gateway);
    for (const update of [
      () => application.update("raced", { name: "Raced" }),
      () => endpoint.update("raced", "main", { url, uid: "main" }),
    ]) {
      const results = await Promise.all([update(), update(), update()]);
      expect(new Set(results.map(({ id }) => id)).size).toBe(1);
    }
  });

  test("a name or an alias that is no uid of Svix's can be read and written back", async () => {
    const { application, endpoint } = svixOf(gateway);
    await gateway.post("/v1/destinations", { tenant: "ann@example.com", alias: "Main hook", url });
    const read = await application.get("ann@example.com");
    expect(await application.update(read.id, { ...read, name: "Ann" })).toMatchObject({
      uid: "ann@example.com",
      name: "Ann",
    });

    const hook = await endpoint.get(read.id, "Main hook");
    expect(await endpoint.update(read.id, hook.id, hook)).toMatchObject({ uid: "Main hook" });

    const { id } = await application.create({ name: "No uid" });
    for (const change of [
      () => application.patch(id, { uid: "bob@example.com" }),
      () => endpoint.patch(read.id, hook.id, { uid: "Other hook" }),
    ]) {
      const refusal = await refusalOf(change());
      expect(refusal).toMatchObject({ status: 422, detail: [{ loc: ["body", "uid"] }] });
    }
  });

  test("a uid can be added later, but one that is the tenant's name stays", async () => {
    const { application } = svixOf(gateway);
    const { id, uid } = await application.create({ name: "Initech" });
    expect(uid).toBeNull();

    await application.patch(id, { uid: "initech" });
    expect(await application.get("initech")).toMatchObject({ id, uid: "initech" });
    expect(await application.update("hooli", { name: "Hooli" })).toMatchObject({ uid: "hooli" });
    expect(await refusalOf(application.patch(id, { uid: "hooli" }))).toMatchObject({ status: 409 });
    expect(await refusalOf(application.patch("hooli", { uid: "other" }))).toMatchObject({
      status: 422,
      detail: [{ loc: ["body", "uid"], msg: expect.stringContaining("cannot change") }],
    });

    const own = svixOf(gateway, (await withKey(gateway, "admin", { tenant: id })).apiKey.key);
    expect(await refusalOf(own.application.patch(id, { uid: "a-future-customer" }))).toMatchObject({
      status: 403,
    });
  });
});

describe("endpoints", () => {
  test("an endpoint is a destination, and an edit through either API keeps the other's fields", async () => {
    const fields = {
      uid: "billing",
      description: "Invoices",
      filterTypes: ["invoice.paid"],
      channels: ["eu"],
      metadata: { team: "a" },
      rateLimit: 5,
      version: 3,
    };
    const { svix, app, endpoint } = await newApplication(gateway, [200], fields);
    expect(await svix.endpoint.get(app, "billing")).toEqual(endpoint);
    expect(endpoint).toMatchObject({ ...fields, disabled: false });

    const path = `/v1/destinations/${endpoint.id}`;
    expect(await gateway.patch(path, { timeout: "3s", description: "Bills" })).toMatchObject({
      tenant: app,
      alias: "billing",
      signing: { preset: "svix" },
      retry: { alsoRetry: ["4xx"] },
      limits: { perSecond: 5 },
    });
    expect(
      await svix.endpoint.patch(app, "billing", { channels: null, throttleRate: 6 }),
    ).toMatchObject({
      ...fields,
      description: "Bills",
      channels: null,
      rateLimit: 6,
    });
    const replaced = await svix.endpoint.update(app, "billing", { url });
    expect(replaced).toMatchObject({
      url,
      uid: null,
      filterTypes: null,
      rateLimit: null,
      version: 1,
    });
    expect(replaced.metadata).toEqual({});
    expect(await gateway.get(path)).toMatchObject({ timeout: "3s", signing: { preset: "svix" } });

    await svix.endpoint.delete(app, endpoint.id);
    expect((await gateway.request("GET", path)).status).toBe(404);
  });

  test("the newer SDKs' `eventTypes` subscribes as `filterTypes` does", async () => {
    const { app } = await newApplication(gateway);
    const path = `/api/v1/app/${app}/endpoint/`;
    const { id } = await gateway.post(path, { url, eventTypes: ["a"] });

    expect(await gateway.patch(path + id, { filterTypes: ["b"] })).toMatchObject({
      eventTypes: ["b"],
    });
    expect(await gateway.patch(path + id, { eventTypes: null })).toMatchObject({
      filterTypes: null,
    });
  });

  test("a uid is unique in its application, and an endpoint is found in no other", async () => {
    const { svix, app, endpoint } = await newApplication(gateway, [200], { uid: "main" });
    const other = await newApplication(gateway, [200], { uid: "main" });
    const ids = [endpoint.id];
    for (const uid of "abcd") ids.unshift((await svix.endpoint.update(app, uid, { url })).id);

    expect(await pageBothWays((page) => svix.endpoint.list(app, page))).toEqual(pagesOf(ids));
    for (const [status, call] of [
      [409, () => svix.endpoint.create(app, { url, uid: "main" })],
      [409, () => svix.endpoint.patch(app, "a", { uid: "main" })],
      [404, () => svix.endpoint.get(other.app, endpoint.id)],
    ]) {
      expect(await refusalOf(call())).toMatchObject({ status });
    }

    const repeat = () => svix.endpoint.create(app, { url, uid: "e" }, { idempotencyKey: "once" });
    expect(await repeat()).toEqual(await repeat());
  });

  test("the SDK verifies a delivery with the given secret, and with both during a rotation", async () => {
    const first = randomBytes(32).toString("base64");
    const { svix, app, endpoint, receiver, send } = await newApplication(gateway, [200], {
      secret: first,
    });
    async function verifies(secret) {
      const index = receiver.arrivals.length;
      const { id } = await send({ payload: { index } });
      const { body, headers } = (await receiver.received(index + 1))[index];
      const own = Object.entries(headers).filter(([name]) => name.startsWith("svix-"));
      expect(headers["svix-id"]).toBe(id);
      return new Webhook(secret).verify(body, Object.fromEntries(own));
    }

    expect(await verifies(first)).toEqual({ index: 0 });
    await svix.endpoint.rotateSecret(app, endpoint.id);
    const { key } = await svix.endpoint.getSecret(app, endpoint.id);
    expect(key).not.toContain(first);
    await verifies(first);
    await verifies(key);

    await svix.endpoint.rotateSecret(app, endpoint.id, { key: first, gracePeriodSeconds: 0 });
    await expect(verifies(key)).rejects.toThrow("No matching signature");
  });

  test("headers are sent, and only the operator reads their values back, which is logged", async () => {
    const { svix, app, endpoint, receiver, send } = await newApplication(gateway, [200], {
      headers: { "X-Old": "1" },
    });
    const headers = { Authorization: "Bearer s3cret", "X-Team": "a", "X-Gone": "b", "X-Too": "c" };
    await svix.endpoint.updateHeaders(app, endpoint.id, { headers });
    await svix.endpoint.patchHeaders(app, endpoint.id, {
      headers: { "x-gone": null, "X-New": "d" },
      deleteHeaders: ["X-Too"],
    });

    expect(await svix.endpoint.getHeaders(app, endpoint.id)).toEqual({
      headers: { "X-Team": "a", "X-New": "d" },
      sensitive: ["Authorization"],
    });
    const log = await gateway.get(`/v1/audit-log?resourceId=${endpoint.id}`);
    expect(log.data[0].action).toBe("destination.read-secret");

    const { token } = await svix.authentication.appPortalAccess(app, {});
    const keys = [await withKey(gateway, "read"), await withKey(gateway, "admin", { tenant: app })];
    for (const other of [token, ...keys.map(({ apiKey }) => apiKey.key)]) {
      expect((await svixOf(gateway, other).endpoint.getHeaders(app, endpoint.id)).headers).toEqual(
        {},
      );
    }

    await send();
    expect((await receiver.received())[0].headers).toMatchObject({
      authorization: "Bearer s3cret",
    });
  });
});

describe("event types", () => {
  test("a type keeps every version's schema, and deleting archives it until it is created again", async () => {
    const { eventType } = svixOf(gateway);
    const schemas = { 2: { type: "object" }, 10: { type: "object", examples: [{ total: 5 }] } };
    const input = {
      name: "bill.paid",
      description: "Paid",
      schemas,
      groupName: "bill",
      deprecated: true,
    };
    expect(await eventType.create(input, { idempotencyKey: "once" })).toMatchObject(input);
    expect(await eventType.create(input, { idempotencyKey: "once" })).toMatchObject(input);
    expect(await refusalOf(eventType.create(input))).toMatchObject({ status: 409 });

    const { metadata: _, ...native } = await gateway.get("/v1/event-types/bill.paid");
    expect(native).toMatchObject({ schema: schemas[10], example: '{"total":5}' });
    await gateway.put("/v1/event-types/bill.paid", { ...native, example: "{}" });
    expect(await eventType.patch("bill.paid", { description: "Done" })).toMatchObject({
      ...input,
      description: "Done",
    });
    expect(await gateway.get("/v1/event-types/bill.paid")).toMatchObject({ example: "{}" });

    await eventType.delete("bill.paid");
    expect((await eventType.list()).data).toEqual([]);
    expect((await eventType.list({ includeArchived: true })).data).toMatchObject([
      { schemas: null },
    ]);
    expect(await eventType.create(input)).toMatchObject({ archived: false });
    expect((await eventType.list({ withContent: true })).data).toMatchObject([{ schemas }]);

    await eventType.delete("bill.paid", { expunge: true });
    expect(await refusalOf(eventType.get("bill.paid"))).toMatchObject({ status: 404 });
  });

  test("the list pages both ways by name, also past a name that looks like a backward iterator", async () => {
    const { eventType } = svixOf(gateway);
    const names = ["-a", "-b", "c", "d", "e"];
    for (const name of names) await eventType.update(name, { description: name });

    expect(await pageBothWays((page) => eventType.list(page))).toEqual(pagesOf(names));
  });
});

describe("portal access", () => {
  test("a token manages its own application's endpoints until it logs out", async () => {
    const { authentication } = svixOf(gateway);
    const access = await authentication.appPortalAccess("umbrella", { application: { name: "U" } });
    expect(access.url).toBe(`${gateway.url}/#token=${access.token}`);

    const portal = svixOf(gateway, access.token);
    const { id: appId } = await svixOf(gateway).application.get("umbrella");
    const { id } = await portal.endpoint.create(appId, { url: "https://receiver.invalid/" });
    expect(await portal.endpoint.patch(appId, id, { disabled: true })).toMatchObject({
      disabled: true,
    });
    expect((await gateway.get(`/v1/destinations/${id}`)).retry.alsoRetry).toEqual(["4xx"]);
    expect(await refusalOf(portal.endpoint.patch(appId, id, { rateLimit: 1 }))).toMatchObject({
      status: 403,
    });
    expect(await refusalOf(portal.endpoint.create(appId, { url }))).toMatchObject({ status: 422 });

    const other = svixOf(gateway, (await authentication.dashboardAccess("umbrella")).token);
    await portal.authentication.logout();
    expect(await refusalOf(portal.endpoint.list(appId))).toMatchObject({ status: 401 });
    expect((await other.endpoint.list(appId)).data).toHaveLength(1);
    expect(await refusalOf(authentication.logout())).toMatchObject({ status: 403 });
  });

  test("a request for less than full access is refused", async () => {
    const { svix, app } = await newApplication(gateway);
    for (const limited of [{ readOnly: true }, { capabilities: ["ViewBase"] }]) {
      const refusal = await refusalOf(svix.authentication.appPortalAccess(app, limited));
      expect(refusal).toMatchObject({
        status: 422,
        detail: [{ loc: ["body", Object.keys(limited)[0]] }],
      });
    }
  });
});

describe("errors", () => {
  test("each has Svix's status and body, and names its cause", async () => {
    const { svix, app, endpoint } = await newApplication(gateway);
    const stranger = svixOf(gateway, "testsk_not-ours");
    await stranger.health.get();
    const ping = await gateway.request("GET", "/api/v1/health/ping/", undefined, {
      authorization: null,
    });
    expect(ping.status).toBe(204);

    expect(await refusalOf(stranger.application.list())).toEqual({
      status: 401,
      code: "authentication_failed",
      detail: expect.stringContaining("key is unknown"),
    });
    expect(await refusalOf(svix.endpoint.list("nobody"))).toEqual({
      status: 404,
      code: "not_found",
      detail: 'There is no application "nobody". Check the id.',
    });
    expect(await refusalOf(svix.endpoint.create(app, { url: "x", filterTypes: [] }))).toEqual({
      status: 422,
      detail: [
        { loc: ["body", "url"], msg: expect.stringContaining("full http"), type: "value_error" },
        {
          loc: ["body", "filterTypes"],
          msg: expect.stringContaining("empty"),
          type: "value_error",
        },
      ],
    });
    expect(await refusalOf(svix.message.list(app, { iterator: "msg_1" }))).toMatchObject({
      status: 422,
      detail: [{ loc: ["query"], msg: expect.stringContaining("not from this list") }],
    });
    expect(await refusalOf(svix.endpoint.transformationGet(app, endpoint.id))).toEqual({
      status: 501,
      code: "not_implemented",
      detail: expect.stringContaining("`transform` in PATCH /v1/destinations"),
    });
  });

  test("a `serverUrl` that ends in a slash gets the same answers", async () => {
    const svix = svixOf({ url: `${gateway.url}/` });
    expect(await refusalOf(svix.application.get("nobody"))).toMatchObject({ status: 404 });
    expect(await refusalOf(svix.backgroundTask.list())).toMatchObject({ status: 501 });
  });

  test("every route that the SDK knows is offered, or answers 501", async () => {
    // This key may change nothing, so an offered route is refused or only reads.
    const reader = await withKey(gateway, "read");
    const routes = routesOfSdk();
    expect(routes.length).toBeGreaterThan(100);

    for (const { method, path } of routes) {
      const { body } = await reader.request(method, path);
      expect(String(body?.detail), `${method} ${path}`).not.toContain("There is no route");
    }
  });
});

test("deleting an application erases its tenant, with the key of the request that created it", async () => {
  const { application } = svixOf(gateway);
  const input = { name: "Gone", uid: "gone" };
  const { id } = await application.create(input, { idempotencyKey: "creates-gone" });
  await application.delete(id);
  await eventually(async () => (await gateway.request("GET", "/v1/tenants/gone")).status === 404);

  const query = await connectTo(gateway.database);
  expect(await query("select id from reknock.idempotency_keys where event_id = 'gone'")).toEqual(
    [],
  );
  expect((await application.create(input)).id).not.toBe(id);
});
