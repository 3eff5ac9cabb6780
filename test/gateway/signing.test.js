import "@shopify/shopify-api/adapters/node";
import { createHmac, randomBytes } from "node:crypto";
import { verifyAsync } from "@noble/ed25519";
import { verify } from "@octokit/webhooks-methods";
import { ApiVersion, LogSeverity, shopifyApi } from "@shopify/shopify-api";
import { isValidSlackRequest } from "@slack/bolt";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { Webhook as SvixWebhook } from "svix";
import { expect, test } from "vitest";
import { QUICK, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { addSource, signedByGitHub } from "../support/sources.js";

const [OLD, NEW] = ["It's a Secret to Everybody ☃", "whsec_the next one"];
const BODY = '{"id": "evt_1", "object": "event", "note": "Naïve ☃ {signature}"}';
const MASK = "********";

async function isAccepted(check) {
  try {
    return Boolean(await check());
  } catch {
    return false;
  }
}

/** Each gets a request, and the answer of `GET …/secret` that its receiver was set up with. */
const VERIFIERS = {
  github: ({ text, headers }, { signingSecret }) =>
    verify(signingSecret, text, headers["x-hub-signature-256"]),
  stripe: ({ body, headers }, { signingSecret }) =>
    Stripe.webhooks.constructEvent(body, headers["stripe-signature"], signingSecret),
  async shopify({ text, headers }, { signingSecret }) {
    const { webhooks } = shopifyApi({
      apiKey: "unused",
      apiSecretKey: signingSecret,
      apiVersion: Object.values(ApiVersion)[0],
      hostName: "receiver.test",
      isEmbeddedApp: false,
      logger: { level: LogSeverity.Error },
    });
    const rawRequest = { method: "POST", url: "/hooks", headers };
    return (await webhooks.validate({ rawBody: text, rawRequest })).valid;
  },
  slack: ({ text: body, headers }, { signingSecret }) =>
    isValidSlackRequest({ signingSecret, body, headers }),
  svix({ text, headers }, { secret }) {
    const svixOnly = Object.entries(headers).filter(([name]) => name.startsWith("svix-"));
    return new SvixWebhook(secret).verify(text, Object.fromEntries(svixOnly));
  },
  async ed25519({ text, headers }, { publicKey }) {
    const content = Buffer.from(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${text}`);
    const key = Buffer.from(publicKey.replace("whpk_", ""), "base64");
    const signatures = [...headers["webhook-signature"].matchAll(/v1a,(\S+)/g)];
    const checks = signatures.map(([, one]) =>
      verifyAsync(Buffer.from(one, "base64"), content, key),
    );
    return (await Promise.all(checks)).includes(true);
  },
};

const CARRIES_TWO = ["stripe", "svix", "ed25519"];

test.each(Object.keys(VERIFIERS))(
  "%s's own verifier accepts an attempt, a retry, a replay and a rotation",
  async (preset) => {
    const gateway = await startGateway();
    const hasSecret = preset !== "svix" && preset !== "ed25519";
    const signing = { preset, secret: hasSecret ? OLD : undefined };
    const { path, receiver } = await addLane(gateway, [500, 200], { signing, retry: QUICK });
    const passes = (arrival, secrets) => isAccepted(() => VERIFIERS[preset](arrival, secrets));
    const before = await gateway.get(`${path}/secret`);

    const { id } = await gateway.finished(await gateway.send(BODY));
    await gateway.post(`/v1/deliveries/${id}/replay`);
    for (const arrival of await receiver.received(3)) {
      expect(await passes(arrival, before)).toBe(true);
      expect(new Webhook(before.secret).verify(arrival.text, arrival.headers).id).toBe("evt_1");
    }

    const after = await gateway.post(`${path}/rotate-secret`, {
      signingSecret: hasSecret ? NEW : undefined,
    });
    const { attempts } = await gateway.finished(await gateway.send(BODY));
    const during = receiver.arrivals[3];
    expect(await passes(during, after)).toBe(true);
    expect(await passes(during, before)).toBe(CARRIES_TWO.includes(preset));
    expect(attempts[0].request.headers).toEqual(during.headers);

    const last = await gateway.post(`${path}/rotate-secret`, { overlap: "0s" });
    await gateway.finished(await gateway.send(BODY));
    expect(await passes(receiver.arrivals[4], last)).toBe(true);
    expect(await passes(receiver.arrivals[4], before)).toBe(false);
  },
);

test("a scheme of one's own fills in each placeholder once, and carries two signatures", async () => {
  const gateway = await startGateway();
  const [oldKey, newKey] = [randomBytes(16), randomBytes(16)];
  const signing = {
    secret: oldKey.toString("hex"),
    secretEncoding: "hex",
    hash: "sha512",
    encoding: "base64url",
    content: "{url}|{idempotencyKey}|{body}|{timestampMs}",
    headers: {
      "X-Acme-Signature": "t={timestampMs}; v1={signature}",
      "X-Acme-Newest": "{signature}",
      "X-Acme-Event": '{"id":"{id}","type":"{type}","at":"{timestampIso}"}',
      "X-Acme-Key": "{idempotencyKey}",
    },
  };
  const { path, receiver } = await addLane(gateway, [200], { signing });
  await gateway.post(`${path}/rotate-secret`, { signingSecret: newKey.toString("hex") });

  const idempotencyKey = "{signature} $& {body} ☃";
  const [event] = await gateway.sendMany(1, () => ({ body: BODY, idempotencyKey }));
  const [{ headers }] = await receiver.received();
  const { id, type, at } = JSON.parse(headers["x-acme-event"]);
  const content = `${receiver.url}|${idempotencyKey}|${BODY}|${Date.parse(at)}`;
  const [first, second] = [newKey, oldKey].map((key) =>
    createHmac("sha512", key).update(content).digest("base64url"),
  );

  expect([id, type]).toEqual([event.id, "thing.happened"]);
  expect(headers["x-acme-signature"]).toBe(`t=${Date.parse(at)}; v1=${first}; v1=${second}`);
  expect(headers["x-acme-newest"]).toBe(first);
  expect(Buffer.from(headers["x-acme-key"], "latin1").toString()).toBe(idempotencyKey);

  const page = String((await gateway.request("GET", `${path}/retry-policy?format=markdown`)).bytes);
  expect(page).toContain("`X-Acme-Signature: t={timestampMs}; v1={signature}`");
  expect(page).toContain("HMAC-SHA512. The key is your signing secret, decoded from hex.");
  expect(page).toContain("### Standard Webhooks");
});

test("a provider's event keeps its own labels, and gets the destination's signature", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "github");
  await gateway.patch(source.lane.path, { signing: { preset: "github", secret: OLD } });

  const body = '{"action": "opened"}';
  await source.post(body, { ...(await signedByGitHub(body)), "x-github-event": "issues" });
  const [arrival] = await source.lane.receiver.received();
  expect(arrival.headers["x-github-event"]).toBe("issues");
  expect(await VERIFIERS.github(arrival, { signingSecret: OLD })).toBe(true);
});

test("the secret is masked, survives being sent back, and a private key is never shown", async () => {
  const gateway = await startGateway({ role: "api" });
  const { path } = await addLane(gateway, [200], {
    signing: { preset: "stripe", secret: ` ${OLD}\n` },
  });
  const secrets = () => gateway.get(`${path}/secret`);
  const read = await gateway.get(path);
  expect(read.signing).toEqual({ preset: "stripe", secret: MASK });

  await gateway.put(path, read);
  await gateway.patch(path, { signing: { headers: { "X-Sig": "{signature}" } } });
  const renamed = await gateway.patch(path, { signing: { headers: { "x-sig": "v={signature}" } } });
  expect(renamed.signing.headers).toEqual({ "x-sig": "v={signature}" });
  await gateway.patch(path, { signing: { preset: "github" } });
  expect((await secrets()).signingSecret).toBe(OLD);

  await gateway.patch(path, { signing: { preset: "ed25519" } });
  const { publicKey } = await secrets();
  await gateway.put(path, { url: read.url, signing: { preset: "ed25519" } });
  expect(await secrets()).toEqual({ secret: expect.any(String), publicKey });
  const asHmac = await gateway.request("PATCH", path, {
    signing: { preset: "slack", secret: MASK },
  });
  expect(asHmac.body.detail).toMatch(/signing.secret is masked/);

  expect((await gateway.patch(path, { signing: null })).signing).toBeNull();
  const log = JSON.stringify(await gateway.get("/v1/audit-log"));
  expect(log).toContain("stripe");
  expect(log).not.toMatch(/Everybody|whsk_/);
});

test("signing that cannot work is refused with its cause", async () => {
  const gateway = await startGateway({ role: "api" });
  const own = (fields) => ({ secret: "s", headers: { "X-Sig": "{signature}" }, ...fields });

  for (const [signing, cause, headers] of [
    [{ preset: "GitHub", secret: "s" }, /must be one of: github/],
    [{ preset: "github" }, /signing.secret is required/],
    [{ preset: "github", secret: "s", hash: "sha1" }, /hash cannot be combined with a preset/],
    [{ preset: "svix", secret: "s" }, /not used by svix/],
    [{ preset: "ed25519", secret: "s" }, /whsk_/],
    [{ secret: "s" }, /signing.headers is required/],
    [own({ content: "{timestmp}.{body}" }), /unknown placeholder "\{timestmp\}"/],
    [own({ content: "{signature}" }), /unknown placeholder/],
    [own({ content: "{{body}}" }), /unknown placeholder/],
    [own({ content: "timestamp}.{body}" }), /without its pair/],
    [own({ headers: { "X-Sig": "{body}" } }), /unknown placeholder "\{body\}"/],
    [own({ headers: { "X-Sig": "fixed" } }), /must have \{signature\}/],
    [own({ headers: { "X-Sig": "{signature}\r\nX: y" } }), /one line/],
    [own({ headers: { "Webhook-Signature": "{signature}" } }), /set by the gateway/],
    [own({ secret: "not hex", secretEncoding: "hex" }), /signing.secret is not hex/],
    [own(), /which signing sets too/, { "x-sig": "fixed" }],
  ]) {
    const input = { url: "https://receiver.invalid/", signing, headers };
    const { status, body } = await gateway.request("POST", "/v1/destinations", input);
    expect([status, body.detail]).toEqual([400, expect.stringMatching(cause)]);
  }
});
