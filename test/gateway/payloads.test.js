import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { gzipSync } from "node:zlib";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

const JSON_TYPE = { "content-type": "application/json" };

const PAYLOADS = [
  ['{"b":1, "2":0,"a":"\\u001B"}', JSON_TYPE],
  ['{"id":1152921506151679042}', JSON_TYPE],
  ['{"s":"\\u0000\\ud800"}', JSON_TYPE],
  ['\uFEFF{"saved":"on Windows"}\r\n', { "content-type": "Application/JSON; charset=UTF-8" }],
  ["a=1&b=%7B", { "content-type": "application/x-www-form-urlencoded" }],
  ['{"a":1}\n{"a":2}\n', { "content-type": "application/x-ndjson" }],
  [Buffer.from([0, 255, 254, 0, 92, 39]), { "content-type": "application/octet-stream" }],
  [Buffer.from("no type at all"), { "content-type": null }],
  [gzipSync('{"zipped":true}'), { ...JSON_TYPE, "content-encoding": "gzip" }],
  ["", { "content-type": "text/plain" }],
];

test("the same bytes and labels arrive on the first attempt, a retry and a replay", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver(({ headers }) =>
    headers["reknock-attempt"] > 1 ? 200 : 500,
  );
  await gateway.addDestination(receiver, { retry: QUICK });

  for (const [payload, labels] of PAYLOADS) {
    const event = await gateway.send(payload, {}, labels);
    await gateway.post(`/v1/deliveries/${(await gateway.finished(event)).id}/replay`);
    await gateway.finished(event);

    const arrivals = receiver.arrivals.splice(0);
    expect(arrivals.map(({ body }) => body)).toEqual(Array(3).fill(Buffer.from(payload)));
    for (const { headers } of arrivals) {
      expect(headers["webhook-id"]).toBe(event.id);
      expect(headers["content-type"]).toBe(labels["content-type"] ?? undefined);
      expect(headers["content-encoding"]).toBe(labels["content-encoding"]);
    }
    const download = await gateway.request("GET", `/v1/events/${event.id}/payload`);
    expect(download.bytes).toEqual(Buffer.from(payload));
  }
});

test("every example of GitHub's webhooks arrives byte for byte, and verifies", async () => {
  const examples = createRequire(import.meta.url)("@octokit/webhooks-examples").flatMap(
    ({ name, examples }) => examples.map((example) => [name, JSON.stringify(example, null, 2)]),
  );
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const verifier = new Webhook((await gateway.addDestination(receiver)).secret);

  const events = await Promise.all(examples.map(([type, body]) => gateway.send(body, { type })));
  const arrivals = await receiver.received(examples.length);

  expect(examples.length).toBeGreaterThan(300);
  for (const [index, [type, sent]] of examples.entries()) {
    const { body, headers } = arrivals.find(
      (one) => one.headers["webhook-id"] === events[index].id,
    );
    expect(body.equals(Buffer.from(sent))).toBe(true);
    expect(headers["reknock-event-type"]).toBe(type);
    expect(() => verifier.verify(body, headers)).not.toThrow();
  }
});

test("a payload of exactly the default limit arrives whole", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  await gateway.addDestination(receiver);
  const payload = randomBytes(25 * 1024 * 1024);

  await gateway.send(payload, {}, { "content-type": "application/octet-stream" });

  expect((await receiver.received())[0].body.equals(payload)).toBe(true);
});

test("a retry ten minutes later has a fresh timestamp and signature, and the same id", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver([500, 200]);
  const { secret } = await gateway.addDestination(receiver, { retry: SLOW });
  const event = await gateway.send();
  await gateway.attempted(event);

  gateway.clock.advance("10m");
  const [first, second] = (await receiver.received(2)).map(({ headers }) => headers);

  const signedAt = new Date(second["webhook-timestamp"] * 1000);
  expect(second["webhook-timestamp"] - first["webhook-timestamp"]).toBeGreaterThanOrEqual(600);
  expect(second["webhook-signature"]).toBe(new Webhook(secret).sign(event.id, signedAt, "{}"));
  expect(second["reknock-event-time"]).toBe(
    (await gateway.get(`/v1/events/${event.id}`)).createdAt,
  );
});

test("a rotation signs with both secrets for the overlap, then with the new one", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const { id, secret: first } = await gateway.addDestination(receiver);
  const rotate = async (body) =>
    (await gateway.post(`/v1/destinations/${id}/rotate-secret`, body)).secret;

  async function expectSigners(...secrets) {
    await gateway.finished(await gateway.send());
    const { headers } = receiver.arrivals.at(-1);
    const at = new Date(headers["webhook-timestamp"] * 1000);
    const signatures = secrets.map((one) => new Webhook(one).sign(headers["webhook-id"], at, "{}"));
    expect(headers["webhook-signature"]).toBe(signatures.join(" "));
  }

  const second = await rotate({ overlap: "1m" });
  await expectSigners(second, first);
  gateway.clock.advance("1m");
  await expectSigners(second);

  const third = await rotate();
  await expectSigners(third, second);
  const afterLeak = await rotate({ overlap: "0s" });
  await expectSigners(afterLeak);
  expect(await gateway.get(`/v1/destinations/${id}/secret`)).toEqual({ secret: afterLeak });
});

test("credentials reach the receiver, and no log, history or list, even when echoed", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver(({ headers }) => ({
    status: 401,
    headers: { "x-echo": headers["x-token"], "set-cookie": "session=cookie-value" },
    body: `${JSON.stringify(headers)} tok-"123456 p@ss:word ${"-".repeat(9000)}`,
  }));
  const url = receiver.url.replace("//", "//us%20er:p%40ss:word@");
  const { id } = await gateway.addDestination(
    { url },
    { headers: { "X-Token": 'Bearer tok-"123456' } },
  );

  const delivery = await gateway.finished(await gateway.send());

  const basic = Buffer.from("us er:p@ss:word").toString("base64");
  expect(receiver.arrivals[0].headers).toMatchObject({
    authorization: `Basic ${basic}`,
    "x-token": 'Bearer tok-"123456',
  });
  const views = await Promise.all([`/v1/destinations/${id}`, "/v1/destinations"].map(gateway.get));
  const everything = JSON.stringify([delivery, views, gateway.logs]);
  for (const secret of [
    '-\\"123456',
    '\\\\"123456',
    "p@ss",
    "p%40ss",
    basic,
    "cookie-value",
    "whsec_",
  ]) {
    expect(everything).not.toContain(secret);
  }
  expect(delivery.attempts[0].responseBody).toContain("webhook-id");
});

test("a payload downloads as bytes that no browser renders", async () => {
  const gateway = await startGateway();
  const event = await gateway.send("<script></script>", {}, { "content-type": "text/html" });

  const { headers } = await gateway.request("GET", `/v1/events/${event.id}/payload`);

  expect(Object.fromEntries(headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": expect.stringMatching(/^attachment/),
    "x-content-type-options": "nosniff",
  });
});
