import { buffer } from "node:stream/consumers";
import twilio from "twilio";
import { expect, onTestFinished, test } from "vitest";
import { buildServer } from "../../src/http/server.ts";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { addSource, SECRET } from "../support/sources.js";

const PUBLIC_URL = "https://hooks.example.com:8443/gateway";

const MESSAGE = {
  MessageSid: "SM1",
  SmsStatus: "received",
  Body: "Naïve ☃ a+b&c",
  From: "+15005550006",
  a: "",
  MediaUrl: ["second", "first", "second"],
};

const formOf = (fields) =>
  new URLSearchParams(
    Object.entries(fields).flatMap(([name, value]) => [value].flat().map((one) => [name, one])),
  );

const signed = (url, fields = {}, algorithm = undefined) => ({
  "x-twilio-signature": twilio.getExpectedTwilioSignature(SECRET, url, fields, algorithm),
});

/** A proxy that stands for the public URL. It drops the prefix, and tells the gateway nothing. */
async function startBehindProxy(gateway) {
  const server = await buildServer(gateway.runtime, { publicUrl: PUBLIC_URL });
  const inner = await server.listen({ port: 0, host: "127.0.0.1" });
  onTestFinished(() => server.close());

  const proxy = await startReceiver(async ({ path, headers, body }) => {
    const { host: _, "content-length": __, ...passed } = headers;
    const target = inner + path.replace("/gateway", "");
    const answer = await fetch(target, { method: "POST", headers: passed, body });
    const type = { "content-type": answer.headers.get("content-type") };
    return { status: answer.status, headers: type, body: await buffer(answer.body) };
  });
  return { inner, outer: `${new URL(proxy.url).origin}/gateway` };
}

test("Twilio is verified by the public URL behind a proxy, and answered with TwiML", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "twilio");
  const { inner, outer } = await startBehindProxy(gateway);
  const path = `/in/${source.id}?shop=a%20b`;
  const send = (headers, fields = MESSAGE) =>
    fetch(outer + path, { method: "POST", headers, body: formOf(fields) });
  const good = { ...signed(PUBLIC_URL + path, MESSAGE), "i-twilio-idempotency-token": "one" };

  const answer = await send(good);
  expect(answer.headers.get("content-type")).toMatch(/^text\/xml/);
  expect(await answer.text()).toBe(String(new twilio.twiml.MessagingResponse()));
  expect((await send(good)).status).toBe(200);
  expect((await gateway.get("/v1/events")).data).toMatchObject([{ type: "message.received" }]);

  const [{ text, headers }] = await source.lane.receiver.received();
  const { url } = source.lane.receiver;
  expect(text).toBe(String(formOf(MESSAGE)));
  expect(twilio.validateRequest(SECRET, headers["x-twilio-signature"], url, MESSAGE)).toBe(true);

  const withSha256 = {
    ...signed(PUBLIC_URL + path, MESSAGE, "HMAC_SHA256"),
    "x-twilio-webhooks-signature-settings": "key=webhooks_sharedkey_1,algorithm=HMAC_SHA256",
  };
  expect((await send(withSha256)).status).toBe(200);
  expect((await send(signed(PUBLIC_URL.replace(":8443", "") + path, MESSAGE))).status).toBe(200);

  expect((await send(good, { ...MESSAGE, Body: "changed" })).status).toBe(401);
  expect((await send(good, { Body: "x".repeat(300_000) })).status).toBe(401);
  expect((await send(signed(inner + path, MESSAGE))).status).toBe(401);
  expect((await source.refusals()).lastCause).toContain("--public-url");
});

test("Twilio's JSON and GET requests are verified, and a proxy's headers name the URL", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "twilio");
  const statusOf = async (url, init) => (await fetch(url, { method: "POST", ...init })).status;

  const query = "?CallSid=CA1&CallStatus=ringing&From=%2B15005550006";
  expect((await fetch(source.url + query)).status).toBe(200);
  expect(await statusOf(source.url + query, { method: "GET", headers: signed("x") })).toBe(401);
  const byGet = await fetch(source.url + query, { headers: signed(source.url + query) });
  expect(await byGet.text()).toBe(String(new twilio.twiml.VoiceResponse()));
  expect((await gateway.get("/v1/events")).data).toMatchObject([{ type: "call.ringing" }]);
  expect((await source.lane.receiver.received())[0].text).toBe(query.slice(1));

  const body = '{"a":"☃"}';
  const url = `${source.url}?bodySHA256=${twilio.getExpectedBodyHash(body)}`;
  expect(await statusOf(url, { body, headers: signed(url) })).toBe(200);
  expect(await statusOf(url, { body: "{}", headers: signed(url) })).toBe(401);
  expect(await statusOf(source.url, { body, headers: signed(source.url) })).toBe(401);

  const headers = {
    ...signed(`https://hooks.example.com:8443/in/${source.id}`, MESSAGE),
    "x-forwarded-host": "hooks.example.com",
    "x-forwarded-port": "8443",
  };
  expect(await statusOf(source.url, { body: formOf(MESSAGE), headers })).toBe(200);
});
