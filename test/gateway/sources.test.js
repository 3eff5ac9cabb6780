import { createHmac, randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { storedText } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { addSource, beginPost, post, SECRET, signedByGitHub } from "../support/sources.js";

test("a source is created, replaced, patched and deleted, and never shows its secret", async () => {
  const gateway = await startGateway();
  const path = "/v1/sources/code";
  const fields = { name: "Code", provider: "github", tenant: "acme" };

  const created = await gateway.request("PUT", path, { ...fields, secret: SECRET });
  const replaced = await gateway.request("PUT", path, { ...created.body, name: "Repositories" });
  const patched = await gateway.patch(path, { tolerance: "1m" });
  expect([created.status, replaced.status]).toEqual([201, 200]);
  expect(patched).toMatchObject({ url: `${gateway.url}/in/code`, name: "Repositories" });
  expect(JSON.stringify([created.body, patched])).not.toContain(SECRET);
  expect((await gateway.get("/v1/sources?tenant=acme")).data).toEqual([patched]);
  expect((await gateway.get("/v1/sources?tenant=other")).data).toEqual([]);

  const create = (changes) => ["POST", "/v1/sources", { ...fields, ...changes }];
  const withHmac = (hmac) => create({ provider: "hmac", secret: "a", hmac });
  for (const [request, detail] of [
    [create({}), "secret is required"],
    [create({ provider: "none", secret: "a" }), "checks no signature"],
    [create({ provider: "stripe", secret: "sk_test_a" }), "Stripe API key"],
    [create({ provider: "standard-webhooks", secret: "not base64" }), "then base64"],
    [create({ secret: "a", hmac: {} }), 'only for the provider "hmac"'],
    [create({ secret: "a", verifyToken: "b" }), 'only for the provider "meta"'],
    [create({ provider: "basic", secret: "password" }), "user:password"],
    [create({ provider: "teams", secret: "not base64!" }), "base64"],
    [create({ provider: "twilio", secret: `AC${"0".repeat(32)}` }), "account SID"],
    [create({ provider: "token", secret: "a", token: { query: "?key=" } }), "only the name"],
    [create({ secret: "a", idPath: "a..b" }), "dots between them"],
    [create({ secret: "a", limits: { perSecond: 0 } }), "limits.perSecond"],
    [withHmac({ secretEncoding: "hex" }), "is not hex"],
    [withHmac({ content: "{time}.{body}" }), "unknown placeholder"],
    [withHmac({ content: "body" }), "must have a placeholder"],
    [withHmac({ content: "{timestamp}.{body}" }), "timestampHeader is required"],
    [["PUT", "/v1/sources/api", { name: "a", provider: "none" }], "built-in source"],
    [["PATCH", path, { tenant: "other" }], "tenant cannot change"],
    [["PATCH", path, { secret: null }], "secret cannot be removed"],
    [["POST", "/v1/destinations", { url: gateway.url, sources: ["code"] }], "not a source of"],
  ]) {
    const { body } = await gateway.request(...request);
    expect(body).toMatchObject({ status: 400, detail: expect.stringContaining(detail) });
  }

  const lane = await addLane(gateway, [200], { tenant: "acme", sources: ["code"] });
  await addLane(gateway, [200], { tenant: "acme" });
  await gateway.post(`${lane.path}/pause`);
  const { body: event } = await post(patched.url, "{}", await signedByGitHub("{}"));
  expect(event.deliveries).toBe(1);

  expect((await gateway.request("DELETE", path)).status).toBe(204);
  expect((await post(patched.url, "{}", await signedByGitHub("{}"))).status).toBe(404);
  await gateway.post(`${lane.path}/resume`);
  expect((await gateway.finished(event)).status).toBe("succeeded");
});

test("a new secret works at once on every process, and the old one until the overlap ends", async () => {
  const gateway = await startGateway();
  const other = await startGateway({ database: gateway.database, clock: gateway.clock });
  const source = await addSource(gateway, "github");
  const statusWith = async (secret) =>
    (await source.post("{}", await signedByGitHub("{}", secret))).status;
  expect(await statusWith("second")).toBe(401);

  await other.post(`${source.path}/rotate-secret`, { secret: "second", overlap: "1h" });
  expect([await statusWith("second"), await statusWith(SECRET)]).toEqual([200, 200]);

  await gateway.drained();
  gateway.clock.advance("1h");
  expect([await statusWith("second"), await statusWith(SECRET)]).toEqual([200, 401]);

  await gateway.post(`${source.path}/rotate-secret`, { secret: "third", overlap: "0ms" });
  expect([await statusWith("third"), await statusWith("second")]).toEqual([200, 401]);
});

test("a provider's id is remembered for seven days and for one source; without one, all is new", async () => {
  const gateway = await startGateway({ retention: "1s" });
  const [source, other] = [await addSource(gateway, "github"), await addSource(gateway, "github")];
  const open = await addSource(gateway, "none");
  const idAt = async ({ post }, body = "{}") =>
    (await post(body, { ...(await signedByGitHub(body)), "x-github-delivery": "one" })).body.id;

  const first = await idAt(source);
  const ids = [first, await idAt(other), await idAt(open), await idAt(open)];
  expect(new Set(ids).size).toBe(4);

  await gateway.drained();
  gateway.clock.advance("167h");
  await eventually(async () => (await gateway.get("/v1/events")).data.length === 0);
  expect(await idAt(source, '"changed"')).toBe(first);
  expect(source.lane.texts()).toEqual(["{}"]);

  gateway.clock.advance("2h");
  await eventually(async () => (await idAt(source)) !== first);
});

test("refusals are counted with their last cause, and nothing of them is stored", async () => {
  const gateway = await startGateway({ maxPayload: "1KB" });
  const source = await addSource(gateway, "github");
  const body = "a refused body";
  expect(await source.refusals()).toEqual({ count: 0, lastCause: null, lastAt: null });

  expect((await source.post(body)).status).toBe(401);
  expect((await source.refusals()).lastCause).toContain("x-hub-signature-256 is missing");
  expect((await source.post(body.repeat(100))).status).toBe(413);
  expect((await source.post(body.repeat(100), { "transfer-encoding": "chunked" })).status).toBe(
    413,
  );
  expect((await source.post(body, await signedByGitHub(body, "wrong"))).status).toBe(401);
  expect((await post(`${gateway.url}/in/a%00b`, body)).status).toBe(404);

  expect(await source.refusals()).toEqual({
    count: 4,
    lastCause: expect.stringContaining("same secret"),
    lastAt: expect.any(String),
  });
  await gateway.stop();
  expect((await storedText(gateway.database)).includes(body)).toBe(false);
});

test("any signed body is forwarded intact, with the provider's headers and not the hop's", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "hmac");
  async function forward(body, headers, query = "") {
    const signature = { "x-signature": createHmac("sha256", SECRET).update(body).digest("hex") };
    const { body: event } = await post(source.url + query, body, { ...signature, ...headers });
    await gateway.finished(event);
    return { event, ...source.lane.receiver.arrivals.at(-1) };
  }

  for (const [body, type, encoding] of [
    ["a=1&b=%20+c", "application/x-www-form-urlencoded"],
    ['{"a":1}\r\n{"b":2}\n', "application/x-ndjson"],
    ["", "application/json"],
    ["", undefined],
    ["{not json", "application/json; charset=utf-8"],
    [Buffer.from([0, 255, 128]), "not a media type"],
    [gzipSync("{}"), "application/json", "gzip"],
  ]) {
    const labels = Object.entries({ "content-type": type, "content-encoding": encoding });
    const arrival = await forward(body, Object.fromEntries(labels.filter(([, value]) => value)));
    expect(arrival.body).toEqual(Buffer.from(body));
    for (const [name, value] of labels) expect(arrival.headers[name]).toBe(value);
  }

  const open = await addSource(gateway, "none");
  const lines = Array.from({ length: 2500 }, (_, index) => `${index}\n`);
  const { outgoing } = beginPost(open.url);
  for (const line of lines) outgoing.write(line);
  outgoing.end();
  expect((await open.lane.receiver.received())[0].text).toBe(lines.join(""));

  const passed = { "user-agent": "Provider/1", "x-provider-account": "acct 7" };
  const withheld = ["authorization", "cookie", "proxy-authorization", "x-forwarded-for", "x-hop"];
  const ours = ["webhook-id", "webhook-signature", "webhook-other", "reknock-attempt", "reknock-x"];
  const given = Object.fromEntries([...withheld, ...ours].map((name) => [name, "withheld"]));
  const all = { ...passed, ...given, connection: "close, X-Hop" };
  const { event, headers, text, path } = await forward("{}", all, "?shop=a%20b&x");

  expect(headers).toMatchObject({ ...passed, "webhook-id": event.id, "reknock-attempt": "1" });
  expect(Object.values(headers)).not.toContain("withheld");
  const { secret } = await gateway.get(`${source.lane.path}/secret`);
  expect(new Webhook(secret).verify(text, headers)).toEqual({});
  expect(path).toBe("/hooks");
  expect((await gateway.get(`/v1/events/${event.id}`)).query).toBe("shop=a%20b&x");
});

test("a verify token is masked and encrypted, and outlasts edits that leave it out", async () => {
  const gateway = await startGateway({ encryptionKey: randomBytes(32).toString("base64") });
  const source = await addSource(gateway, "meta", { verifyToken: " open-sesame\n" });
  const statusWith = async (token) =>
    (await fetch(`${source.url}?hub.mode=subscribe&hub.verify_token=${token}`)).status;

  const shown = await gateway.get(source.path);
  expect(shown.verifyToken).toBe("********");
  await gateway.put(source.path, shown);
  await gateway.put(source.path, { name: "Renamed", provider: "meta" });
  await gateway.patch(source.path, { secret: "another" });
  await gateway.post(`${source.path}/rotate-secret`, { secret: "a third" });
  expect(await statusWith("open-sesame")).toBe(200);

  await gateway.patch(source.path, { verifyToken: "new-sesame" });
  expect([await statusWith("open-sesame"), await statusWith("new-sesame")]).toEqual([403, 200]);
  expect(JSON.stringify(await gateway.get("/v1/audit-log"))).not.toContain("sesame");
  await gateway.stop();
  expect((await storedText(gateway.database)).includes("sesame")).toBe(false);
});

test("idPath and typePath name an event from its body, and ids keep every digit", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "none", { idPath: "$.items[0].id", typePath: "kind" });
  const order = (id) => source.post(`{"kind": "order paid", "items": [{"id": ${id}}]}`);

  for (const id of ["9007199254740992", "9007199254740993", "9007199254740993"]) await order(id);
  await source.post("kind=form&items.0.id=7", {
    "content-type": "application/x-www-form-urlencoded",
  });
  await source.post("neither");

  expect((await gateway.get("/v1/events")).data).toMatchObject([
    { idempotencyKey: null, type: "webhook" },
    { idempotencyKey: "7", type: "form" },
    { idempotencyKey: "9007199254740993", type: "order_paid" },
    { idempotencyKey: "9007199254740992", type: "order_paid" },
  ]);
  expect(await gateway.patch(source.path, { typePath: null })).toMatchObject({
    idPath: "items.0.id",
    typePath: null,
  });
});

test("a source's rate holds across processes, and counts only new verified events", async () => {
  const gateway = await startGateway();
  const other = await startGateway({ database: gateway.database, clock: gateway.clock });
  const source = await addSource(gateway, "github", { limits: { perSecond: 0.01 } });
  const send = async ({ url }, id, secret) =>
    fetch(`${url}/in/${source.id}`, {
      method: "POST",
      body: "{}",
      headers: { ...(await signedByGitHub("{}", secret)), "x-github-delivery": id },
    });
  const statusOf = async (...request) => (await send(...request)).status;

  expect(await statusOf(gateway, "a", "wrong")).toBe(401);
  expect([await statusOf(gateway, "a"), await statusOf(other, "a")]).toEqual([200, 200]);
  const refusal = await send(other, "b");
  expect(refusal.status).toBe(429);
  expect(Number(refusal.headers.get("retry-after"))).toBeGreaterThan(30);
  expect((await other.get(source.path)).refusals.lastCause).toContain("limit of 0.01 a second");

  await gateway.drained();
  gateway.clock.advance("100s");
  expect([await statusOf(gateway, "b"), await statusOf(gateway, "c")]).toEqual([200, 429]);
  await gateway.patch(source.path, { limits: { perSecond: 1000 } });
  expect(await statusOf(gateway, "c")).toBe(200);
  expect((await gateway.patch(source.path, { limits: null })).limits).toEqual({ perSecond: null });
});
