import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { expect, onTestFinished, test } from "vitest";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { configure } from "../../src/gateway/options.ts";
import { eventually } from "../support/client.js";
import { connectTo, engine, insertInOutbox, newDatabase } from "../support/databases.js";
import { startGateway, startProcess } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { addSource, SECRET, signedByGitHub } from "../support/sources.js";

const MEGABYTE = 1024 * 1024;
const FORM = { "content-type": "application/x-www-form-urlencoded" };

/** About 3 MB, in which no two parts are alike and characters are of every width. */
const ROWS = JSON.stringify(Array.from({ length: 90_000 }, (_, id) => ({ id, note: 'é "€"\n🙂' })));

async function countParts(database) {
  const query = await connectTo(database);
  const [{ count }] = await query(`select
    (select count(*) from reknock.payload_parts) + (select count(*) from reknock.large_payloads) as count`);
  return Number(count);
}

test("a large payload arrives intact and signed, sent alone, in a batch or through the outbox", async () => {
  const gateway = await startGateway();
  const lanes = [await addLane(gateway), await addLane(gateway)];

  const event = await gateway.send(ROWS);
  await gateway.sendMany(1, () => ({ body: ROWS }));
  await insertInOutbox(await connectTo(gateway.database), { payload: ROWS });

  for (const { path, receiver } of lanes) {
    const verifier = new Webhook((await gateway.get(`${path}/secret`)).secret);
    const arrivals = await receiver.received(3);
    expect(arrivals.map(({ text }) => text === ROWS)).toEqual([true, true, true]);
    expect(verifier.verify(arrivals[0].text, arrivals[0].headers)).toHaveLength(90_000);
  }
  const { bytes } = await gateway.request("GET", `/v1/events/${event.id}/payload`);
  expect(bytes.toString() === ROWS).toBe(true);
  expect((await gateway.get(`/v1/events/${event.id}`)).size).toBe(bytes.length);
});

test("JSON that would not fit in the heap is checked wherever it comes in", async () => {
  const gateway = await startProcess({ env: { NODE_OPTIONS: "--max-old-space-size=96" } });
  const objects = `[${"{},".repeat(2 * MEGABYTE)}{}]`;
  const nested = "[".repeat(3 * MEGABYTE) + "]".repeat(3 * MEGABYTE);
  const send = async (...args) => (await gateway.request("POST", ...args)).body;

  expect(await gateway.send(nested)).toMatchObject({ deliveries: 0 });
  expect(await gateway.sendMany(1, () => ({ body: objects }))).toHaveLength(1);
  for (const [path, body, headers, detail] of [
    ["?type=a", `${objects},`, {}, 'unexpected "," at byte 6,291,461'],
    ["?type=a", objects, FORM, "labelled as a form"],
    ["/batch", `{"events":${objects}}`, {}, "has 2,097,153 events"],
    ["/batch", `{"events":[{"type":"a","body":${nested}}]}`, {}, "must be the payload as text"],
    ["/batch", `{"events":[{"type":"a","body":"1","bod":${nested}}]}`, {}, 'Did you mean "body"'],
    ["/batch", { events: [{ type: "a", body: `"${ROWS}\ud800"` }] }, {}, "half a surrogate pair"],
    ["/batch", Buffer.from([0x22, 0xe9, 0x22]), {}, "another encoding"],
  ]) {
    expect((await send(`/v1/events${path}`, body, headers)).detail).toContain(detail);
  }

  const github = await addSource(gateway, "github");
  const json = `{"items":${objects},"action":"opened"}`;
  for (const [body, headers] of [[json], [`a=1&payload=${encodeURIComponent(json)}`, FORM]]) {
    const signed = { ...headers, ...(await signedByGitHub(body)), "x-github-event": "issues" };
    const { id } = (await github.post(body, signed)).body;
    expect((await gateway.get(`/v1/events/${id}`)).type).toBe("issues.opened");
  }

  const slack = await addSource(gateway, "slack");
  const handshake = `{"event":${nested},"type":"url_verification","challenge":"echo this"}`;
  const timestamp = Math.floor(Date.now() / 1000);
  const signature = createHmac("sha256", SECRET).update(`v0:${timestamp}:${handshake}`);
  const answer = await slack.post(handshake, {
    "x-slack-request-timestamp": timestamp,
    "x-slack-signature": `v0=${signature.digest("hex")}`,
  });
  expect(answer.body).toEqual({ challenge: "echo this" });

  await insertInOutbox(await connectTo(gateway.database), { type: "outbox", payload: objects });
  await eventually(async () => (await gateway.get("/v1/events?type=outbox")).data.length === 1);
});

test("a provider's large request keeps its id, and is signed again for the receiver", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "stripe");
  const payload = `{"data":${ROWS},"id":"id-1","type":"invoice.paid"}`;
  const signature = Stripe.webhooks.generateTestHeaderString({ payload, secret: SECRET });
  const post = () => source.post(payload, { "stripe-signature": signature });

  expect(await post()).toEqual(await post());

  const [{ body, headers }] = await source.lane.receiver.received();
  expect(headers["reknock-event-type"]).toBe("invoice.paid");
  expect(Stripe.webhooks.constructEvent(body, headers["stripe-signature"], SECRET).id).toBe("id-1");
});

test("a repeat, a refusal and a purge leave no parts behind", async () => {
  const gateway = await startGateway();
  const key = { "idempotency-key": "k" };
  const first = await gateway.send(ROWS, {}, key);
  const stored = await countParts(gateway.database);
  expect(stored).toBeGreaterThan(2);

  expect(await gateway.send(ROWS, {}, key)).toEqual(first);
  await expect(gateway.send(`${ROWS} `, {}, key)).rejects.toThrow("422");
  await expect(gateway.send(ROWS, { destinationId: "none" })).rejects.toThrow("404");
  expect(await countParts(gateway.database)).toBe(stored);

  await gateway.runtime.events.purge({ filter: { tenant: "default" } });
  expect(await countParts(gateway.database)).toBe(0);
});

test("parts that a stopped process left are deleted after an hour, and an event's are kept", async () => {
  const gateway = await startGateway();
  const [left] = [await gateway.send(ROWS), await gateway.send(ROWS)];
  const stored = await countParts(gateway.database);
  const query = await connectTo(gateway.database);
  await query("update reknock.large_payloads set event_id = null where event_id = $1", [left.id]);

  gateway.clock.advance("61m");
  await startGateway({ database: gateway.database, clock: gateway.clock });

  expect(await eventually(async () => (await countParts(gateway.database)) === stored / 2)).toBe(
    true,
  );
});

test("a payload that was deleted as abandoned takes no more parts", async () => {
  const database = await newDatabase();
  const store = await openConfiguredStore(configure({ database, minFreeDisk: "0B" }), {});
  onTestFinished(() => store.close());
  await store.writePayloadPart("slow", 0, new Uint8Array(1));
  await store.discardPayload("slow");

  const writing = store.writePayloadPart("slow", 1, new Uint8Array(1));

  await expect(writing).rejects.toThrow("Send it again");
  expect(await countParts(database)).toBe(0);
});

test("closing waits for a large event that is still being checked", async () => {
  const gateway = await startGateway({ role: "api" });

  const sending = gateway.runtime.events.send({ type: "a", body: ROWS });
  await gateway.runtime.close();

  expect(await sending).toMatchObject({ deliveries: 0 });
});

test.runIf(engine === "sqlite")("a large outbox row with a NUL is not cut short", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway);
  const payload = `a\0${ROWS}`;

  await insertInOutbox(await connectTo(gateway.database), { payload, content_type: "text/plain" });

  expect((await lane.receiver.received())[0].text === payload).toBe(true);
});
