import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { addSource, post, SECRET } from "../support/sources.js";

const seconds = () => String(Math.floor(Date.now() / 1000));
const eventsOf = async (gateway, { id }) => (await gateway.get(`/v1/events?source=${id}`)).data;

function signedByMailgun(token, timestamp = seconds(), key = SECRET) {
  const signature = createHmac("sha256", key).update(`${timestamp}${token}`).digest("hex");
  return { timestamp, token, signature };
}

test("Mailgun's signature is read from JSON and from forms, and serves one body", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "mailgun");
  const statusOf = async (body) => (await fetch(source.url, { method: "POST", body })).status;
  const webhook = (signature, id = "id-1") =>
    statusOf(JSON.stringify({ signature, "event-data": { id, event: "delivered" } }));

  const first = signedByMailgun("one");
  const ofSubaccount = { ...first, signature: "0123", "parent-signature": first.signature };
  expect([await webhook(ofSubaccount), await webhook(ofSubaccount)]).toEqual([200, 200]);
  expect(await webhook(signedByMailgun("retried", Number(seconds())))).toBe(200);

  expect(await webhook(first, "forged")).toBe(401);
  expect((await source.refusals()).lastCause).toContain("already used");
  expect(await webhook(signedByMailgun("two", "1000"))).toBe(401);
  expect(await webhook(signedByMailgun("two", seconds(), "an API key"))).toBe(401);
  expect(await statusOf("{")).toBe(401);

  const withAttachment = new FormData();
  withAttachment.append("attachment-1", new Blob([Buffer.alloc(100_000)]), "a.bin");
  for (const entry of Object.entries(signedByMailgun("multipart"))) withAttachment.append(...entry);
  expect(await statusOf(new URLSearchParams(signedByMailgun("form")))).toBe(200);
  expect(await statusOf(withAttachment)).toBe(200);

  expect(await eventsOf(gateway, source)).toMatchObject([
    { idempotencyKey: "multipart", type: "webhook" },
    { idempotencyKey: "form", type: "webhook" },
    { idempotencyKey: "id-1", type: "delivered" },
  ]);
});

test("Teams is verified with its decoded secret, and answered with a message", async () => {
  const gateway = await startGateway();
  const key = Buffer.alloc(32, 0xfb);
  const source = await addSource(gateway, "teams", { secret: key.toString("base64") });
  const body = '{"type": "message", "id": "1485983408511", "text": "<at>Bot</at> ☃"}';
  const signedWith = (secret) => ({
    authorization: `HMAC ${createHmac("sha256", secret).update(body).digest("base64")}`,
  });

  expect((await source.post(body, signedWith(key.toString("base64")))).status).toBe(401);
  expect((await source.post(body, signedWith(key))).body).toEqual({
    type: "message",
    text: "Received.",
  });
  expect(await eventsOf(gateway, source)).toMatchObject([{ idempotencyKey: "1485983408511" }]);
  expect((await source.lane.receiver.received())[0].headers).toMatchObject(signedWith(key));
});

test("a secret that is sent as it is must match, and is neither stored nor passed along", async () => {
  const gateway = await startGateway();
  const secret = "user:p+ss/wörd";
  const bytes = (text) => Buffer.from(text).toString("latin1");
  const inHeader = (name, write) => (given) => ["", { [name]: bytes(write(given)) }];
  const basic = (given) => `basic ${Buffer.from(given).toString("base64")}`;
  const byQuery = { token: { query: "key" } };

  for (const [provider, fields, carry] of [
    ["basic", {}, inHeader("authorization", basic)],
    ["gitlab", {}, inHeader("x-gitlab-token", String)],
    ["token", {}, inHeader("authorization", String)],
    ["token", {}, inHeader("authorization", (given) => `Bearer ${given}`)],
    ["token", { token: { header: "X-Api-Key" } }, inHeader("x-api-key", String)],
    ["token", byQuery, (given) => [`&key=${encodeURIComponent(given)}`]],
    ["token", byQuery, (given) => [`&key=${encodeURI(given)}`]],
  ]) {
    const source = await addSource(gateway, provider, { ...fields, secret });
    const statusWith = async (query = "", headers = {}) =>
      (await post(`${source.url}?shop=1${query}`, Buffer.from("{}"), headers)).status;

    expect([await statusWith(), await statusWith(...carry(`${secret}x`))]).toEqual([401, 401]);
    expect(await statusWith(...carry(secret)), provider).toBe(200);
    expect(await eventsOf(gateway, source)).toMatchObject([{ query: "shop=1" }]);
    const [{ headers }] = await source.lane.receiver.received();
    expect(JSON.stringify(headers)).not.toMatch(/p\+ss|authorization/);

    const refusal = await fetch(source.url, { method: "POST" });
    expect(refusal.headers.get("www-authenticate").startsWith("Basic")).toBe(provider === "basic");
    await gateway.request("DELETE", source.path);
  }
});

test("one description of a scheme signs, verifies, and signs again when it is late", async () => {
  const gateway = await startGateway();
  const secret = Buffer.from("any key at all").toString("base64");
  const recipe = { secretEncoding: "base64", hash: "sha512", encoding: "base64" };

  for (const [content, headers, places] of [
    [
      "{timestamp}.{body}",
      { "X-Sig": "t={timestamp},v1={signature}" },
      { timestampHeader: "X-Sig" },
    ],
    [
      "{url}|{type}|{id}|{body}|{timestampIso}",
      { "X-Sig": "{signature}", "X-At": "{timestampIso}", "X-Id": "{id}", "X-Type": "{type}" },
      { timestampHeader: "X-At", idHeader: "X-Id", typeHeader: "X-Type" },
    ],
    [
      "{timestampMs}{body}",
      { "X-Sig": "sha512={signature}", "X-At": "{timestampMs}" },
      { timestampHeader: "X-At" },
    ],
  ]) {
    const fields = { secret, hmac: { ...recipe, content, header: "X-Sig", ...places } };
    const [first, second] = [
      await addSource(gateway, "hmac", fields),
      await addSource(gateway, "hmac", fields),
    ];
    const signing = { ...recipe, secret, content, headers };
    const sender = await gateway.post("/v1/destinations", { url: `${first.url}?a=1`, signing });
    const relay = await addLane(gateway, [200], { sources: [first.id], status: "paused" });
    await gateway.patch(relay.path, { url: second.url });

    const sent = await gateway.send('{"a":"☃"}', { destinationId: sender.id });
    expect((await gateway.finished(sent)).status, content).toBe("succeeded");
    await first.lane.receiver.received();
    gateway.clock.advance("1h");
    await gateway.post(`${relay.path}/resume`);
    const [arrival] = await second.lane.receiver.received();
    expect(arrival.text).toBe('{"a":"☃"}');

    expect((await second.post("{}", { "x-sig": "t=1,v1=a", "x-at": "1" })).status).toBe(401);
    await gateway.drained();
  }
});

test("checks of the URL and handshakes are answered, and store nothing", async () => {
  const gateway = await startGateway();
  const meta = await addSource(gateway, "meta", { verifyToken: "my token" });
  const standard = await addSource(gateway, "standard-webhooks");
  const open = await addSource(gateway, "none");

  for (const method of ["HEAD", "GET"]) {
    for (const { url } of [meta, standard, open]) {
      expect((await fetch(`${url}?a=1`, { method })).status).toBe(200);
    }
    expect((await fetch(`${gateway.url}/in/missing`, { method })).status).toBe(404);
  }

  const subscribe = (token) =>
    fetch(`${meta.url}?hub.mode=subscribe&hub.challenge=%3Cb%3E1&hub.verify_token=${token}`);
  const echo = await subscribe("my+token");
  expect([echo.status, await echo.text()]).toEqual([200, "<b>1"]);
  expect(echo.headers.get("content-type")).toMatch(/^text\/plain/);
  expect((await subscribe("other")).status).toBe(403);
  expect((await meta.refusals()).lastCause).toContain("same verify token");

  // The challenge and its response are the specification's example.
  const challenge = { "webhook-challenge": "0njH7N3kV5eXPB+/eh+eoA2Ahvz2JgNp0iC/BLOl6yM=" };
  const signature = {
    "webhook-id": "id-1",
    "webhook-timestamp": seconds(),
    "webhook-signature": new Webhook(SECRET).sign("id-1", new Date(seconds() * 1000), "{}"),
  };
  for (let count = 0; count < 3; count += 1) await standard.post("{}");
  for (const headers of [challenge, { ...challenge, ...signature }]) {
    const answer = await fetch(standard.url, { method: "POST", body: "{}", headers });
    expect([answer.status, answer.headers.get("webhook-challenge-response")]).toEqual([
      200,
      "v1,2WoO4Z1kjgoudcvk4PX/8LDD6FNJDEUHMtYqZpNx/FA=",
    ]);
  }
  expect((await gateway.get(standard.path)).health.state).toBe("refusing");
  expect((await fetch(open.url, { method: "POST", headers: challenge })).status).toBe(200);
  const { data } = await gateway.get("/v1/events");
  expect(data.filter(({ source }) => source !== "system")).toEqual([]);
});
