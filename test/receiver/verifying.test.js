import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { expect, test } from "vitest";
import { newSecret } from "../../src/signing/standard-webhooks.ts";
import { newConsumer } from "./support/consumer.js";
import { DUPLICATE, HANDLED, SECRET, signed } from "./support/sender.js";

const minutesFromNow = (minutes) => new Date(Date.now() + minutes * 60_000);

test.each([
  ["JSON", Buffer.from('{"b":1, "id":1152921506151679042,"é":"\\u0000"}')],
  ["binary", Buffer.from([0xff, 0x00, 0xc3, 0x28])],
  ["empty", Buffer.alloc(0)],
])("hands over a %s body byte for byte", async (_, body) => {
  const { send, events } = newConsumer();

  expect(await send({ body, headers: { "Reknock-Event-Type": "a.b" } })).toEqual(HANDLED);

  expect(events).toMatchObject([{ id: "msg_1", body, headers: { "reknock-event-type": "a.b" } }]);
});

test("takes Svix's header names, as the same event", async () => {
  const { send } = newConsumer();

  expect(await send({ family: "svix" })).toEqual(HANDLED);
  expect(await send()).toEqual(DUPLICATE);
});

test("accepts any of its secrets, and any of a request's signatures", async () => {
  const second = newSecret();
  const { send, request } = newConsumer({ secret: [SECRET, second] });
  const rotating = signed({ id: "c" });
  rotating.headers["webhook-signature"] = `v2,x v1,AAAA ${rotating.headers["webhook-signature"]}`;

  expect(await send({ id: "a" })).toEqual(HANDLED);
  expect(await send({ id: "b", secret: second })).toEqual(HANDLED);
  expect(await request(rotating)).toEqual(HANDLED);
});

test.each([
  ["without its prefix", SECRET.slice("whsec_".length)],
  ["with a line break after it", `${SECRET}\n`],
  ["of 18 bytes", `whsec_${randomBytes(18).toString("base64")}`],
])("reads a secret %s as the reference library does", async (_, secret) => {
  expect(await newConsumer({ secret }).send({ secret })).toEqual(HANDLED);
});

test("checks a v1a signature against a public key", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const raw = publicKey.export({ type: "spki", format: "der" }).subarray(-32);
  const { request } = newConsumer({ secret: `whpk_${raw.toString("base64")}` });
  const message = signed();
  const content = Buffer.from(`msg_1.${message.headers["webhook-timestamp"]}.{}`);
  const signature = sign(null, content, privateKey).toString("base64");

  expect((await request(message)).status).toBe(401);
  message.headers["webhook-signature"] = `v1a,short v1a,${signature}`;
  expect((await request({ ...message, body: "[]" })).status).toBe(401);
  expect(await request(message)).toEqual(HANDLED);
});

test.each([
  ["another secret", () => signed({ secret: newSecret() })],
  ["a changed body", () => ({ ...signed(), body: "{ }" })],
  ["a changed id", () => signed({ headers: { "webhook-id": "msg_2" } })],
  ["a changed timestamp", () => signed({ headers: { "webhook-timestamp": "1" } })],
  ["a timestamp that is no number", () => signed({ headers: { "webhook-timestamp": "now" } })],
  ["an empty id", () => signed({ id: "" })],
  ["an id too long to record", () => signed({ id: "x".repeat(1001) })],
  ["no headers", () => ({ method: "POST", body: "{}" })],
])("answers 401 to %s, and leaves no trace of it", async (_, build) => {
  const { request, send, events, errors } = newConsumer();

  const answer = await request(build());

  expect(answer.status).toBe(401);
  expect(answer.text).not.toMatch(/whsec_|v1,/);
  expect([...events, ...errors]).toEqual([]);
  expect(await send()).toEqual(HANDLED);
});

test.each([-10, 10])("asks for a fresh attempt when signed %i minutes from now", async (off) => {
  const at = minutesFromNow(off);
  const { send, events } = newConsumer();

  expect(await send({ at })).toMatchObject({ status: 408, text: expect.stringMatching(/clock/) });
  expect(events).toEqual([]);
  expect(await newConsumer({ toleranceSeconds: 900 }).send({ at })).toEqual(HANDLED);
});
