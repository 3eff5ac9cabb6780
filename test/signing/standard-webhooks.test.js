import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { newSecret, signedHeaders, verify } from "../../src/signing/standard-webhooks.ts";

const body = Buffer.from('{"test": 2432232314}');

test("signs the specification's example as published", () => {
  const message = { id: "msg_p5jXN8AQM9LWM0D4loKWxJek", timestamp: 1614265330, body };

  const headers = signedHeaders(message, ["whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"]);

  expect(headers["webhook-signature"]).toBe("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
});

test("verifies the reference library's signature, and no altered or stale one", () => {
  const secret = newSecret();
  const at = new Date("2030-01-01T00:00:00Z");
  const headers = {
    "webhook-id": "msg_1",
    "webhook-timestamp": `${at / 1000}`,
    "webhook-signature": `v1,other ${new Webhook(secret).sign("msg_1", at, body)}`,
  };

  expect(verify(headers, body, secret, +at)).toEqual({ ok: true });
  expect(verify(headers, Buffer.from("{}"), secret, +at).ok).toBe(false);
  expect(verify(headers, body, newSecret(), +at).ok).toBe(false);
  expect(verify({ ...headers, "webhook-id": "msg_2" }, body, secret, +at).ok).toBe(false);
  expect(verify(headers, body, secret, +at + 301_000).problem).toContain("300 seconds");
  expect(verify({}, body, secret, +at).problem).toContain("missing");
});
