import "@shopify/shopify-api/adapters/node";
import { createHmac } from "node:crypto";
import { sign, verify } from "@octokit/webhooks-methods";
import { ApiVersion, LogSeverity, shopifyApi } from "@shopify/shopify-api";
import { isValidSlackRequest } from "@slack/bolt";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { expect, test } from "vitest";
import { startGateway, testClock } from "../support/gateway.js";
import { addSource, SECRET, signedByGitHub } from "../support/sources.js";

const MINUTE = 60_000;

const hmacOf = (text, encoding, hash = "sha256") =>
  createHmac(hash, SECRET).update(text).digest(encoding);
const seconds = (now) => Math.floor(now / 1000);

const shopify = shopifyApi({
  apiKey: "unused",
  apiSecretKey: SECRET,
  apiVersion: Object.values(ApiVersion)[0],
  hostName: "receiver.test",
  isEmbeddedApp: false,
  logger: { level: LogSeverity.Error },
});

/** How each provider signs, and how a handler that was written for it checks a request. */
const PROVIDERS = {
  github: {
    type: "pull_request.opened",
    body: '{"action": "opened", "title": "Naïve ☃"}',
    sign: async (body) => ({
      ...(await signedByGitHub(body)),
      "x-github-event": "pull_request",
      "x-github-delivery": "id-1",
    }),
    passes: ({ text, headers }) => verify(SECRET, text, headers["x-hub-signature-256"]),
  },
  stripe: {
    type: "invoice.paid",
    goesStale: true,
    body: '{"id": "id-1", "object": "event", "type": "invoice.paid", "note": "☃"}',
    sign: (payload, now) => ({
      "stripe-signature": Stripe.webhooks.generateTestHeaderString({
        payload,
        secret: SECRET,
        timestamp: seconds(now),
      }),
    }),
    passes: ({ body, headers }, now) =>
      Stripe.webhooks.constructEvent(
        body,
        headers["stripe-signature"],
        SECRET,
        300,
        undefined,
        now,
      ),
  },
  shopify: {
    type: "orders/create",
    body: '{"id": 820982911946154508}',
    sign: (body) => ({
      "x-shopify-hmac-sha256": hmacOf(body, "base64"),
      "x-shopify-topic": "orders/create",
      "x-shopify-webhook-id": "id-1",
      "x-shopify-shop-domain": "shop.test",
      "x-shopify-api-version": "2025-10",
    }),
    async passes({ text, headers }) {
      const rawRequest = { method: "POST", url: "/hooks", headers };
      return (await shopify.webhooks.validate({ rawBody: text, rawRequest })).valid;
    },
  },
  slack: {
    type: "app_mention",
    goesStale: true,
    body: '{"type": "event_callback", "event_id": "id-1", "event": {"type": "app_mention"}}',
    sign: (body, now) => ({
      "x-slack-request-timestamp": seconds(now),
      "x-slack-signature": `v0=${hmacOf(`v0:${seconds(now)}:${body}`, "hex")}`,
    }),
    passes: ({ text: body, headers }, nowMilliseconds) =>
      isValidSlackRequest({ signingSecret: SECRET, body, headers, nowMilliseconds }),
  },
  "standard-webhooks": {
    type: "user.created",
    goesStale: true,
    body: '{"type": "user.created"}',
    sign: (body, now) => ({
      "svix-id": "id-1",
      "svix-timestamp": seconds(now),
      "svix-signature": new Webhook(SECRET).sign("id-1", new Date(now), body),
    }),
    passes: ({ text, headers }) =>
      new Webhook(SECRET).verify(text, {
        "webhook-id": headers["svix-id"],
        "webhook-timestamp": headers["svix-timestamp"],
        "webhook-signature": headers["svix-signature"],
      }),
  },
  pagerduty: {
    type: "incident.triggered",
    body: '{"event": {"id": "id-1", "event_type": "incident.triggered", "data": {"id": "Q1"}}}',
    sign: (body) => ({ "x-pagerduty-signature": `v1=0123,v1=${hmacOf(body, "hex")}` }),
    passes: ({ text, headers }) => headers["x-pagerduty-signature"].endsWith(hmacOf(text, "hex")),
  },
  meta: {
    type: "whatsapp_business_account",
    fields: { idPath: "entry.0.changes.0.value.messages.0.id" },
    body: `{"object": "whatsapp_business_account",
      "entry": [{"changes": [{"value": {"messages": [{"id": "id-1"}]}}]}]}`,
    sign: (body) => signedByGitHub(body),
    passes: ({ text, headers }) => verify(SECRET, text, headers["x-hub-signature-256"]),
  },
  gitlab: {
    type: "merge_request.open",
    goesStale: true,
    body: '{"object_kind": "merge_request", "object_attributes": {"action": "open"}}',
    sign: (body, now) => ({
      "webhook-id": "id-1",
      "webhook-timestamp": seconds(now),
      "webhook-signature": new Webhook(SECRET).sign("id-1", new Date(now), body),
      "x-gitlab-event": "Merge Request Hook",
    }),
    passes: ({ headers }) => headers["x-gitlab-event"] === "Merge Request Hook",
  },
  hmac: {
    type: "ticket.closed",
    fields: { hmac: { header: "X-Sign", idHeader: "X-Id", typeHeader: "X-Type" } },
    body: "Any text",
    sign: async (body) => ({
      "x-sign": await sign(SECRET, body),
      "x-id": "id-1",
      "x-type": "ticket.closed",
    }),
    passes: ({ text, headers }) => verify(SECRET, text, headers["x-sign"]),
  },
};

test("each provider's request is verified, stored once, and passes its own package an hour late", async () => {
  // It starts an hour behind, since not every package can be told the time.
  const ahead = testClock();
  const clock = () => ahead() - 60 * MINUTE;
  const gateway = await startGateway({ clock });
  const sources = {};

  for (const [name, { body, sign, type, fields, goesStale }] of Object.entries(PROVIDERS)) {
    const source = await addSource(gateway, name, fields);
    sources[name] = source;
    await gateway.post(`${source.lane.path}/pause`);
    const postAt = async (now, sent = body) => source.post(sent, await sign(body, now));

    const refused = [source.post(body), postAt(clock(), `${body} `)];
    if (goesStale) refused.push(postAt(clock() - 6 * MINUTE), postAt(clock() + 10 * MINUTE));
    for (const { status } of await Promise.all(refused)) expect(status, name).toBe(401);

    const [first, repeat] = await Promise.all([postAt(clock()), postAt(clock() - MINUTE)]);
    expect(first, name).toMatchObject({ status: 200, body: { deliveries: 1 } });
    expect(repeat, name).toEqual(first);
    const { data } = await gateway.get(`/v1/events?source=${source.id}`);
    expect(data, name).toMatchObject([{ type, idempotencyKey: "id-1" }]);
  }

  ahead.advance("1h");
  for (const [name, { body, passes }] of Object.entries(PROVIDERS)) {
    const { path, receiver } = sources[name].lane;
    await gateway.post(`${path}/resume`);
    const [arrival] = await receiver.received();

    expect(arrival.text, name).toBe(body);
    expect(await passes(arrival, Date.now()), name).toBeTruthy();
  }
});

test("a refusal names the check that failed, and what to look at", async () => {
  const now = 1_800_000_000_000;
  const gateway = await startGateway({ clock: () => now, role: "api" });
  const source = await addSource(gateway, "stripe");
  await gateway.post(`${source.path}/rotate-secret`, { secret: "whsec_newer" });
  const { sign } = PROVIDERS.stripe;

  for (const [headers, cause] of [
    [{}, /stripe-signature is missing; check that the source has the right provider/],
    [{ "stripe-signature": "v1=ab" }, /the timestamp in stripe-signature is missing/],
    [sign("other", now), /does not match; check that both sides have the same secret/],
    [sign("{}", now - 7 * MINUTE), /is right, but .* 420 seconds behind .* 300; check the clocks/],
    [sign("{}", now + 7 * MINUTE), /420 seconds ahead of this clock/],
  ]) {
    const { body } = await source.post("{}", headers);
    expect(body.detail).toMatch(cause);
    expect((await source.refusals()).lastCause).toBe(body.detail);
  }
});

test("the providers' other forms are understood", async () => {
  const gateway = await startGateway();
  const typeOf = async ({ body }) => (await gateway.get(`/v1/events/${body.id}`)).type;

  const slack = await addSource(gateway, "slack");
  const handshake = '{"type": "url_verification", "challenge": "echo this"}';
  expect((await slack.post(handshake)).status).toBe(401);
  const echo = await slack.post(handshake, PROVIDERS.slack.sign(handshake, Date.now()));
  expect(echo).toEqual({ status: 200, body: { challenge: "echo this" } });
  expect((await gateway.get("/v1/events")).data).toEqual([]);

  const github = await addSource(gateway, "github");
  const form = String(new URLSearchParams({ payload: '{"action": "closed"}' }));
  const asForm = await github.post(form, {
    ...(await PROVIDERS.github.sign(form)),
    "content-type": "application/x-www-form-urlencoded",
  });
  expect(await typeOf(asForm)).toBe("pull_request.closed");

  const standard = await addSource(gateway, "standard-webhooks", { tolerance: "1h" });
  const old = PROVIDERS["standard-webhooks"].sign("{}", Date.now() - 30 * MINUTE);
  const renamed = Object.entries(old).map(([name, value]) => [
    name.replace("svix", "webhook"),
    value,
  ]);
  expect(await typeOf(await standard.post("{}", Object.fromEntries(renamed)))).toBe("webhook");

  const stripe = await addSource(gateway, "stripe");
  const odd = '{"id": "a\\u0000\\ud800", "type": "odd type\\n"}';
  const [, time, v1] = /(.+),(.+)/.exec(PROVIDERS.stripe.sign(odd, Date.now())["stripe-signature"]);
  const several = { "stripe-signature": `${time},v1=0123,${v1},v0=4567` };
  expect(await typeOf(await stripe.post(odd, several))).toBe("odd_type_");

  const hmac = await addSource(gateway, "hmac", { hmac: { hash: "sha1", encoding: "base64" } });
  expect((await hmac.post("a", { "x-signature": hmacOf("a", "base64", "sha1") })).status).toBe(200);
});

test("an hmac header may hold several signatures, of which any one may match", async () => {
  const gateway = await startGateway({ role: "api" });

  for (const encoding of ["hex", "base64"]) {
    const source = await addSource(gateway, "hmac", { hmac: { encoding } });
    const [good, old] = [hmacOf("a", encoding), hmacOf("other", encoding)];
    const statusWith = async (header) => (await source.post("a", { "x-signature": header })).status;

    for (const header of [
      `v1=${old},v1=${good}`,
      `v1=${good}, v1=${old}`,
      `${old} ${good}`,
      `sha256=${old};sha256=${good}`,
      [old, good],
    ]) {
      expect(await statusWith(header), String(header)).toBe(200);
    }
    for (const header of [`v1=${old},v1=${old}`, ",", "v1="]) {
      expect(await statusWith(header), header).toBe(401);
    }
  }
});

test("Slack's slash commands and interactions are stored, and answered with an empty 200", async () => {
  const gateway = await startGateway();
  const slack = await addSource(gateway, "slack");
  const forms = [{ command: "/deploy", text: "now" }, { payload: '{"type":"view_submission"}' }];

  for (const form of forms) {
    const body = new URLSearchParams(form);
    const headers = PROVIDERS.slack.sign(String(body), Date.now());
    const response = await fetch(slack.url, { method: "POST", body, headers });
    expect([response.status, await response.text()]).toEqual([200, ""]);
    expect(response.headers.get("content-type")).toBeNull();
  }

  const { data } = await gateway.get("/v1/events");
  expect(data.map(({ type }) => type)).toEqual(["view_submission", "webhook"]);
});
