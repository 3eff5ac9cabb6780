import Stripe from "stripe";
import { expect, test } from "vitest";
import { MASK } from "../../src/model/mask.ts";
import { eventually } from "../support/client.js";
import { connectTo, storedText } from "../support/databases.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { startRawReceiver, startReceiver } from "../support/receiver.js";
import { addSource, post, SECRET } from "../support/sources.js";

const urlsOf = ({ attempts }) => attempts.map(({ request }) => request.url);

test("each attempt shows the request that arrived, through edits, a rotation and deletion", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver([400]);
  const withUser = (password) => `${receiver.url.replace("//", `//ada:${password}@`)}?a=1`;
  const fields = { url: withUser("hush-hush"), headers: { "X-Token": "header-hush" } };
  const path = `/v1/destinations/${(await gateway.addDestination(receiver, fields)).id}`;
  const event = await gateway.send();
  const { id } = await gateway.finished(event);

  await gateway.patch(path, { url: `${receiver.url}/new`, headers: { "X-Token": null } });
  await gateway.post(`${path}/rotate-secret`);
  await gateway.post(`/v1/deliveries/${id}/replay`);
  const { attempts } = await gateway.attempted(event, 2);

  const [first, second] = receiver.arrivals;
  expect(attempts.map(({ request }) => request)).toEqual([
    { url: withUser(MASK), headers: { ...first.headers, authorization: MASK, "x-token": MASK } },
    { url: `${receiver.url}/new`, headers: second.headers },
  ]);
  const query = await connectTo(gateway.database);
  const [stored] = await query("select request from reknock.attempts where number = 1");
  expect(stored.request.length).toBeLessThanOrEqual(60);

  await gateway.request("DELETE", path);
  await gateway.request("PUT", path, { url: `${receiver.url}/reused` });
  expect((await gateway.get(`/v1/deliveries/${id}`)).attempts).toEqual(attempts);

  await gateway.post("/v1/events/purge", {
    filter: { eventId: event.id },
    includeUndelivered: true,
  });
  expect(await query("select id from reknock.destination_changes")).toEqual([]);
  expect(await query("select at from reknock.delivery_actions")).toEqual([]);
});

test("a provider's headers are shown as they were signed again, with possible tokens masked", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const source = await addSource(gateway, "stripe");
  await gateway.addDestination(receiver, { sources: [source.id] });
  const payload = '{"id":"evt_1","type":"charge.succeeded"}';
  const timestamp = Math.floor(Date.now() / 1000) - 60;
  const signature = Stripe.webhooks.generateTestHeaderString({
    payload,
    secret: SECRET,
    timestamp,
  });
  const headers = { "stripe-signature": signature, "x-shop-topic": "paid", "x-pass": "hush" };
  await post(source.url, payload, headers);

  const [arrival] = await receiver.received();
  const { attempts } = await gateway.finished({ id: arrival.headers["webhook-id"] });

  expect(arrival.headers["stripe-signature"]).not.toBe(signature);
  expect(attempts[0].request.headers).toEqual({ ...arrival.headers, "x-pass": MASK });
});

test("an attempt with no answer, or no request at all, still shows where it was going", async () => {
  const gateway = await startGateway();
  const closing = await startRawReceiver((socket) => socket.destroy());
  const { id } = await gateway.addDestination(closing, { retry: SLOW });
  const event = await gateway.send();
  await gateway.attempted(event);
  await gateway.stop();

  // Without --allow-network, the address is refused before a request is built.
  const strict = await startGateway({ database: gateway.database, allowNetwork: [] });
  await strict.post(`/v1/destinations/${id}/retry`);
  await strict.finished(event);
  await strict.request("DELETE", `/v1/destinations/${id}`);
  const delivery = await strict.delivery(event);

  expect(delivery.attempts.map(({ error }) => error.kind)).toEqual(["reset", "blocked"]);
  expect(urlsOf(delivery)).toEqual([closing.url, closing.url]);
  const isSigned = ({ request }) => "webhook-signature" in request.headers;
  expect(delivery.attempts.map(isSigned)).toEqual([true, false]);
});

test("an earlier URL is encrypted by a key that is set later, and expires with its deliveries", async () => {
  const plain = await startGateway();
  const { database, clock } = plain;
  const receiver = await startReceiver();
  const { id } = await plain.addDestination({ url: `${receiver.url}/path-token` });
  const event = await plain.send();
  await plain.finished(event);
  await plain.patch(`/v1/destinations/${id}`, { url: receiver.url });
  await plain.stop();

  const options = { database, clock, encryptionKey: "a passphrase for the tests" };
  const sealed = await startGateway(options);
  expect(urlsOf(await sealed.delivery(event))).toEqual([`${receiver.url}/path-token`]);
  await sealed.stop();
  expect(await storedText(database)).not.toContain("path-token");

  clock.advance("60d");
  await startGateway(options);
  const query = await connectTo(database);
  await eventually(
    async () => (await query("select id from reknock.destination_changes")).length === 0,
  );
});

test("an attempt says why its response was cut short", async () => {
  const gateway = await startGateway();
  const head = (framing) => `HTTP/1.1 200 OK\r\n${framing}\r\n\r\n`;
  const answers = [
    [null, (socket) => socket.write(head("content-length: 8192") + "x".repeat(8192))],
    ["too-long", (socket) => socket.write(head("content-length: 8193") + "x".repeat(8193))],
    ["closed", (socket) => socket.end(`${head("content-length: 10")}half`)],
    ["timeout", (socket) => socket.write(`${head("content-length: 10")}half`), "1s"],
    ["malformed", (socket) => socket.write(`${head("transfer-encoding: chunked")}what\r\n`)],
    [null, (socket) => socket.end(`${head("connection: close")}ends with the connection`)],
  ];

  const found = await Promise.all(
    answers.map(async ([, answer, timeout], index) => {
      const tenant = `t${index}`;
      const receiver = await startRawReceiver((socket) => {
        socket.removeAllListeners("data");
        answer(socket);
      });
      await gateway.addDestination(receiver, { tenant, timeout });
      const { attempts } = await gateway.finished(await gateway.send("{}", { tenant }));
      return attempts.at(-1).responseTruncated;
    }),
  );
  expect(found).toEqual(answers.map(([reason]) => reason));
});
