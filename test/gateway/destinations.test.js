import { expect, test } from "vitest";
import { SLOW, startGateway } from "../support/gateway.js";
import { HANG, startReceiver } from "../support/receiver.js";

/** Saved, but never sent to. */
const url = "https://receiver.test/hooks";
const SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

test("a URL is enough, and the answer shows what is in force", async () => {
  const gateway = await startGateway();

  const { status, body } = await gateway.request("POST", "/v1/destinations", { url });

  expect(status).toBe(201);
  expect(body).toMatchObject({
    id: expect.stringMatching(/^dst_/),
    url,
    tenant: "default",
    description: "",
    sources: ["api"],
    eventTypes: ["*"],
    headers: {},
    timeout: "15s",
    retry: { base: "1s", factor: 2, cap: "1h", jitter: "full", maxAttempts: 80, maxAge: "24h" },
    breaker: { failures: 20, cooldown: "2s", maxCooldown: "1m", probes: 1, disableAfter: "5d" },
    limits: { concurrency: 64, perSecond: null },
    status: "active",
    health: { breaker: "closed", heldUntil: null },
    secret: expect.stringMatching(/^whsec_/),
  });
  expect(await gateway.get(`/v1/destinations/${body.id}`)).toEqual({ ...body, secret: undefined });
});

test("only what was set is stored, so new defaults reach existing destinations", async () => {
  const before = await startGateway();
  const { id } = await before.addDestination({ url }, { retry: { base: "90s" } });
  await before.stop();

  const destinationDefaults = { timeout: "3s", retry: { base: "5s", cap: "120m" } };
  const gateway = await startGateway({ database: before.database, destinationDefaults });

  expect(await gateway.get(`/v1/destinations/${id}`)).toMatchObject({
    timeout: "3s",
    retry: { base: "90s", cap: "120m" },
  });
});

test("PATCH merges, null restores a default, and a new preset clears earlier retry fields", async () => {
  const gateway = await startGateway();
  const { id } = await gateway.addDestination(
    { url },
    { timeout: "5s", headers: { "X-A": "1", "X-B": "2" }, retry: { base: "9s", jitter: "none" } },
  );
  const patch = (body) => gateway.patch(`/v1/destinations/${id}`, body);

  const merged = await patch({
    timeout: null,
    headers: { "x-a": null, "X-C": "3" },
    retry: { cap: "5m" },
  });
  expect(merged).toMatchObject({ timeout: "15s", retry: { base: "9s", cap: "5m" } });
  expect(Object.keys(merged.headers)).toEqual(["X-B", "X-C"]);

  expect(
    (await patch({ retry: { preset: "fast", maxAttempts: 3 }, breaker: false })).retry,
  ).toMatchObject({
    base: "1s",
    cap: "60s",
    jitter: "full",
    maxAttempts: 3,
  });
  expect((await patch({ breaker: { probes: 2 } })).breaker).toMatchObject({
    probes: 2,
    failures: 20,
  });
});

test("patches that race all take effect", async () => {
  const gateway = await startGateway();
  const path = `/v1/destinations/${(await gateway.addDestination({ url })).id}`;

  const names = Array.from({ length: 8 }, (_, index) => `X-${index}`);
  await Promise.all(names.map((name) => gateway.patch(path, { headers: { [name]: "1" } })));

  expect(Object.keys((await gateway.get(path)).headers).sort()).toEqual(names);
});

test.each(["PUT", "PATCH"])("an answer sent back with %s changes nothing", async (method) => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const fields = { headers: { "X-Token": "abc" }, retry: { preset: "standard-webhooks" } };
  const { id } = await gateway.addDestination(
    { url: receiver.url.replace("//", "//me:pw@") },
    fields,
  );
  const answer = await gateway.get(`/v1/destinations/${id}`);

  const { body } = await gateway.request(method, `/v1/destinations/${id}`, answer);

  expect(body).toEqual({ ...answer, updatedAt: body.updatedAt });
  await gateway.send();
  expect((await receiver.received())[0].headers).toMatchObject({
    "x-token": "abc",
    authorization: `Basic ${btoa("me:pw")}`,
  });
});

test("PUT creates, then replaces, keeping status, backlog and secret", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const put = (body) => gateway.request("PUT", "/v1/destinations/billing", body);

  expect(await put({ url, secret: SECRET, timeout: "1s" })).toMatchObject({
    status: 201,
    body: { id: "billing", secret: SECRET },
  });
  await gateway.post("/v1/destinations/billing/pause");
  const event = await gateway.send();

  const replaced = await put({ url: receiver.url });
  expect(replaced).toMatchObject({ status: 200, body: { status: "paused", timeout: "15s" } });
  expect(replaced.body.secret).toBeUndefined();
  expect(await gateway.get("/v1/destinations/billing/secret")).toEqual({ secret: SECRET });

  await gateway.post("/v1/destinations/billing/resume");
  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded" });
});

test("of PUTs that race, one creates", async () => {
  const gateway = await startGateway();

  const puts = Array.from({ length: 6 }, () =>
    gateway.request("PUT", "/v1/destinations/x", { url }),
  );

  const statuses = (await Promise.all(puts)).map(({ status }) => status);
  expect(statuses.sort()).toEqual([200, 200, 200, 200, 200, 201]);
});

test("deleting cancels what is pending and keeps the history, also from a successor", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver([500, HANG]);
  const path = "/v1/destinations/reused";
  await gateway.request("PUT", path, {
    url: receiver.url,
    retry: SLOW,
    limits: { concurrency: 1 },
  });
  const [failed, inFlight] = await gateway.sendMany(900);
  await receiver.received(2);

  expect((await gateway.request("DELETE", path)).status).toBe(204);

  expect(await gateway.deliveries({ status: "cancelled" })).toHaveLength(900);
  expect((await gateway.request("GET", path)).status).toBe(404);
  expect((await gateway.send()).deliveries).toBe(0);

  const successor = await startReceiver();
  await gateway.request("PUT", path, { url: successor.url, tenant: "other" });
  receiver.arrivals[1].answer(500);
  expect(await gateway.attempted(inFlight)).toMatchObject({ status: "cancelled" });
  const { id, attempts } = await gateway.delivery(failed);
  expect(attempts).toHaveLength(1);
  expect((await gateway.request("POST", `/v1/deliveries/${id}/replay`)).status).toBe(409);
  expect(successor.arrivals).toEqual([]);
});

test("a test event goes to that destination alone, whatever it subscribes to", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const { id } = await gateway.addDestination(receiver, { tenant: "acme", eventTypes: ["a.b"] });
  await gateway.addDestination(receiver, { tenant: "acme" });

  const answer = await gateway.request("POST", `/v1/destinations/${id}/test`);

  expect(answer).toMatchObject({ status: 202, body: { deliveries: 1 } });
  expect(JSON.parse((await receiver.received())[0].text)).toMatchObject({ type: "reknock.test" });
});

test("the list is newest first, in pages, and filters by tenant and status", async () => {
  const gateway = await startGateway();
  for (const id of ["b", "c", "a"]) {
    await gateway.request("PUT", `/v1/destinations/${id}`, {
      url,
      tenant: id === "c" ? "é & co" : "x",
    });
  }
  await gateway.post("/v1/destinations/b/pause");
  const ids = async (query) =>
    (await gateway.get(`/v1/destinations?${query}`)).data.map(({ id }) => id);

  const { nextCursor } = await gateway.get("/v1/destinations?limit=2");

  expect(await ids("limit=2")).toEqual(["a", "c"]);
  expect(await ids(`cursor=${nextCursor}`)).toEqual(["b"]);
  expect(await ids(`tenant=${encodeURIComponent("é & co")}`)).toEqual(["c"]);
  expect(await ids("status=paused")).toEqual(["b"]);
});

test("a wrong field is refused by name, with the remedy, and nothing is written", async () => {
  const gateway = await startGateway();
  const before = await gateway.addDestination({ url });
  const manyHeaders = Object.fromEntries(Array.from({ length: 51 }, (_, n) => [`X-${n}`, "1"]));
  const cases = [
    [{ url: "example.com/hooks" }, 'url must be a full http or https URL, such as "https://'],
    [{ url: "ftp://receiver.test" }, "url must be a full http or https URL"],
    [{ url: "https://receiver.test/a b" }, "write a space as %20"],
    [{ url: "https://me:********@receiver.test" }, "The password in url is masked"],
    [{ url: "https://me:pw@receiver.test", headers: { Authorization: "x" } }, "Remove one"],
    [{ timeout: 30 }, 'timeout must be a duration with a unit, such as "250ms"'],
    [{ timeout: "30" }, "timeout must be a duration with a unit"],
    [{ timeout: "1h" }, "timeout must be from 1ms to 10m."],
    [{ timeOut: "1s" }, 'Unknown field "timeOut". Did you mean "timeout"?'],
    [
      { retry: { max_attempts: 3 } },
      'Unknown field "retry.max_attempts". Did you mean "maxAttempts"?',
    ],
    [{ retry: { maxAttempts: 0 } }, "retry.maxAttempts must be at least 1."],
    [{ retry: { maxAttempts: "3" } }, "retry.maxAttempts must be a number."],
    [{ retry: { jitter: "some" } }, "retry.jitter must be one of: none, full, equal"],
    [{ retry: { schedule: ["5s", 5] } }, "retry.schedule[1] must be a duration"],
    [{ retry: { schedule: ["5s"], jitter: "decorrelated" } }, "cannot follow retry.schedule"],
    [{ retry: { alsoRetry: [500] } }, "must be a 4xx status"],
    [{ breaker: true }, "breaker must be an object, or false for none."],
    [{ breaker: { cooldown: 2 } }, "breaker.cooldown must be a duration"],
    [{ breaker: { failure: 2 } }, 'Unknown field "breaker.failure". Did you mean "failures"?'],
    [{ headers: { "Webhook-Signature": "x" } }, 'Webhook-Signature"] is set by the gateway'],
    [{ headers: { "X-A": "a\r\nX-B: b" } }, "must be printable ASCII on one line"],
    [{ headers: { "X A": "a" } }, "is not a header name"],
    [{ headers: { "X-A": "a", "x-a": "b" } }, "must not name one header twice"],
    [{ headers: manyHeaders }, "headers must be at most 50."],
    [{ headers: { "X-A": "a".repeat(9000) } }, "headers must be at most 8KB in all."],
    [{ eventTypes: ["invoice*"] }, 'a prefix ("invoice.*")'],
    [{ eventTypes: "invoice.paid" }, "eventTypes must be a list."],
    [{ sources: ["github"] }, 'sources names "github"'],
    [{ secret: "hunter2" }, 'secret must be "whsec_"'],
    [{ tenant: "a\u0000b" }, "tenant must not contain control characters."],
  ];

  for (const [fields, detail] of cases) {
    for (const [method, path] of [
      ["POST", ""],
      ["PATCH", `/${before.id}`],
    ]) {
      const { body } = await gateway.request(method, `/v1/destinations${path}`, { url, ...fields });
      expect(body).toMatchObject({ status: 400, detail: expect.stringContaining(detail) });
    }
  }
  const moved = await gateway.request("PATCH", `/v1/destinations/${before.id}`, { tenant: "acme" });
  expect(moved.body).toMatchObject({
    status: 400,
    detail: expect.stringContaining("cannot change"),
  });
  expect((await gateway.get("/v1/destinations")).data).toEqual([{ ...before, secret: undefined }]);
});
