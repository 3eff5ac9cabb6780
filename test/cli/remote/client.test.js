import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { createClient } from "../../../src/client/index.ts";
import { KEY } from "../../support/client.js";
import { startProxy } from "./proxy.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();

const clientAt = ({ url }, options) => createClient({ url, apiKey: KEY, ...options });
const newEvent = (fields) => ({ type: "a.b", tenant: randomUUID(), body: "{}", ...fields });
const storedFor = async ({ tenant }) => (await gateway.get(`/v1/events?tenant=${tenant}`)).data;

test("iterating follows the cursor, and yields each match once, newest first", async () => {
  const { tenant } = newEvent();
  const sent = await gateway.sendMany(7, () => ({ tenant }));

  const ids = [];
  for await (const { id } of clientAt(gateway).events.iterate({ tenant, limit: 3 })) ids.push(id);

  expect(ids).toEqual(sent.map(({ id }) => id).reverse());
});

test.each([
  ["a lost answer", "lose"],
  ["a 503", 503],
])("a send that is repeated after %s stores one event", async (_, action) => {
  const proxy = await startProxy(gateway, [action, "pass"]);
  const event = newEvent();

  const { id } = await clientAt(proxy).events.send(event);

  expect(proxy.arrivals).toHaveLength(2);
  expect(await storedFor(event)).toMatchObject([{ id }]);
});

test("a batch that is repeated after a lost answer stores each event once", async () => {
  const proxy = await startProxy(gateway, ["lose", "pass"]);
  const event = newEvent();

  await clientAt(proxy).events.sendBatch([event, event]);

  expect(await storedFor(event)).toHaveLength(2);
});

test("sending gives up after sendRetries", async () => {
  const proxy = await startProxy(gateway, [502]);

  const sending = clientAt(proxy, { sendRetries: 1 }).events.send(newEvent());

  await expect(sending).rejects.toMatchObject({ code: "unexpected_answer", status: 502 });
  expect(proxy.arrivals).toHaveLength(2);
});

test.each([
  ["a refusal", "pass", { code: "invalid_payload", status: 400 }],
  [
    "a long Retry-After",
    { status: 503, headers: { "retry-after": "30" }, body: '{"code":"store_full","detail":""}' },
    { code: "store_full", retryAfterMs: 30_000 },
  ],
])("%s goes to the caller at once", async (_, action, error) => {
  const proxy = await startProxy(gateway, [action]);

  await expect(clientAt(proxy).events.send(newEvent({ body: "{" }))).rejects.toMatchObject(error);
  expect(proxy.arrivals).toHaveLength(1);
});

test("a key with quotes and wide characters is the same key alone and in a batch", async () => {
  const { events } = clientAt(gateway);
  const event = newEvent({ idempotencyKey: '"注文" \\ 7' });

  expect([await events.send(event)]).toEqual(await events.sendBatch([event]));
});

test("an id or header that cannot travel is refused as an ApiError", async () => {
  const { events } = clientAt(gateway);
  const refusal = { name: "ApiError", code: "invalid_request" };

  await expect(async () => events.get("..")).rejects.toMatchObject(refusal);
  await expect(events.send(newEvent({ idempotencyKey: "a\nb" }))).rejects.toMatchObject(refusal);
});
