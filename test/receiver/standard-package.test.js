import { randomBytes } from "node:crypto";
import { Webhook, WebhookAsymmetric, WebhookAsymmetricSigner } from "standardwebhooks";
import { expect, test } from "vitest";
import { sign, verify } from "../../src/receiver/index.ts";
import { newSecret } from "../../src/signing/standard-webhooks.ts";
import { newConsumer } from "./support/consumer.js";
import { HANDLED, SECRET, signed } from "./support/sender.js";

const signer = new WebhookAsymmetricSigner(`whsk_${randomBytes(32).toString("base64")}`);
const PUBLIC = { secret: signer.publicKey(), endpointId: "ep_1" };

function signedAsymmetrically(endpointId, body = "{}") {
  const at = new Date();
  const signature = `v2a,short ${signer.sign(endpointId, "msg_1", at, body)}`;
  return signed({ at, body, headers: { "webhook-signature": signature } });
}

test("checks the package's v2a signature against a public key and this endpoint's id", async () => {
  const { request } = newConsumer(PUBLIC);
  const message = signedAsymmetrically("ep_1", Buffer.from([0xff, 0]));

  expect((await request(signedAsymmetrically("ep_2"))).status).toBe(401);
  expect((await request({ ...message, body: "[]" })).status).toBe(401);
  expect(await request(message)).toEqual(HANDLED);
  expect(verify({ ...PUBLIC, headers: message.headers, body: message.body }).id).toBe("msg_1");

  const withoutId = await newConsumer({ secret: PUBLIC.secret }).request(message);
  expect(withoutId).toMatchObject({ status: 500, text: expect.stringContaining("endpointId") });
  expect(() => newConsumer({ ...PUBLIC, endpointId: "a.b" })).toThrow("no dots");
});

test.each([
  ["the newest secret", { secret: [SECRET, newSecret()] }, new Webhook(SECRET)],
  ["a public key", PUBLIC, new WebhookAsymmetric("ep_1", [PUBLIC.secret])],
])(
  "answers a challenge with %s, signed or not, and handles nothing",
  async (_, options, sender) => {
    const { receiver, events } = newConsumer(options);
    const challenge = randomBytes(32).toString("base64");
    const headers = { "webhook-challenge": challenge };

    for (const init of [signed({ headers }), { method: "POST", headers }]) {
      const response = await receiver.fetch(new Request("http://127.0.0.1/", init));
      expect(response.status).toBe(200);
      expect(response.headers.get("webhook-challenge-response")).toBe(
        sender.endpointVerificationResponse(challenge),
      );
    }
    expect(events).toEqual([]);
  },
);

test("sign makes the specification's example, and what the package verifies", () => {
  const example = sign({
    secret: "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
    id: "msg_p5jXN8AQM9LWM0D4loKWxJek",
    timestamp: 1614265330,
    body: '{"test": 2432232314}',
  });
  expect(example["webhook-signature"]).toBe("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");

  const headers = sign({ secret: [newSecret(), SECRET], id: "msg_1", body: '"☃"' });
  expect(new Webhook(SECRET).verify('"☃"', headers)).toBe("☃");
});

test("verify takes headers and bodies in each usual form, and throws what to answer", () => {
  const { headers, body } = signed({ body: '{"a":"é"}' });
  const upper = Object.entries(headers).map(([name, value]) => [name.toUpperCase(), [value]]);
  for (const forms of [
    { headers, body },
    { headers: new Headers(headers), body: new TextEncoder().encode(body).buffer },
    { headers: Object.fromEntries(upper), body: Buffer.from(body) },
  ]) {
    expect(verify({ secret: SECRET, ...forms }).json()).toEqual({ a: "é" });
  }

  for (const [request, status] of [
    [{ headers, body: "{}" }, 401],
    [{ headers: {}, body }, 401],
    [signed({ at: new Date(Date.now() - 600_000) }), 408],
    [signed({ headers: { "webhook-challenge": "a" } }), 200],
  ]) {
    const response = expect.objectContaining({ status });
    expect(() => verify({ secret: SECRET, headers: request.headers, body: request.body })).toThrow(
      expect.objectContaining({ name: "VerificationError", response }),
    );
  }
});

test("a mistake in calling sign or verify is a TypeError that names it", () => {
  const message = { secret: SECRET, id: "msg_1", body: "{}" };
  for (const [call, text] of [
    [() => verify("{}", {}, SECRET), "takes one object"],
    [() => verify({ secret: SECRET, headers: {}, body: {} }), "parsed JSON"],
    [() => verify({ secret: SECRET, body: "" }), "headers must be"],
    [() => sign({ ...message, timestamp: Date.now() }), "not milliseconds"],
    [() => sign({ ...message, id: undefined }), "id must be"],
    [() => sign({ ...message, secret: PUBLIC.secret }), "can only verify"],
  ]) {
    expect(call).toThrow(TypeError);
    expect(call).toThrow(text);
  }
});
