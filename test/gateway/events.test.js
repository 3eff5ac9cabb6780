import { describe, expect, test } from "vitest";
import { breakInserts } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

const listEvents = async (gateway, query = "") => (await gateway.get(`/v1/events?${query}`)).data;

test("an event goes once to each destination of its tenant that subscribes to it", async () => {
  const gateway = await startGateway();
  const { url } = await startReceiver();
  const subscriptions = {
    all: {},
    exact: { eventTypes: ["invoice.paid"] },
    prefix: { eventTypes: ["invoice.*"] },
    overlapping: { eventTypes: ["invoice.*", "invoice.paid", "invoice.paid"] },
    alerts: { sources: ["system"] },
    acme: { tenant: "acme" },
  };
  for (const [id, fields] of Object.entries(subscriptions)) {
    await gateway.request("PUT", `/v1/destinations/${id}`, { url, ...fields });
  }
  async function routesOf(query) {
    const { id, deliveries } = await gateway.send("{}", query);
    const found = await gateway.deliveries({ eventId: id });
    expect(found).toHaveLength(deliveries);
    return found.map(({ destinationId }) => destinationId).sort();
  }

  expect(await routesOf({ type: "invoice.paid" })).toEqual([
    "all",
    "exact",
    "overlapping",
    "prefix",
  ]);
  expect(await routesOf({ type: "invoice.line.added" })).toEqual(["all", "overlapping", "prefix"]);
  expect(await routesOf({ type: "invoice" })).toEqual(["all"]);
  expect(await routesOf({ type: "invoices.paid" })).toEqual(["all"]);
  expect(await routesOf({ type: "invoice.paid", tenant: "acme" })).toEqual(["acme"]);
  expect(await routesOf({ type: "other", destinationId: "exact" })).toEqual(["exact"]);

  const across = await gateway.request("POST", "/v1/events?type=a&destinationId=acme", "{}");
  expect(across.body).toMatchObject({
    status: 404,
    detail: expect.stringContaining("same tenant"),
  });
});

test("an unrouted event is kept, and can be sent to a destination that missed it", async () => {
  const gateway = await startGateway();
  const event = await gateway.send('{"early":true}');
  expect(await listEvents(gateway, "unrouted=true")).toMatchObject([{ id: event.id, size: 14 }]);
  const receiver = await startReceiver();
  const own = await gateway.addDestination(receiver);
  const foreign = await gateway.addDestination(receiver, { tenant: "acme" });
  const deliver = ({ id }) =>
    gateway.request("POST", `/v1/events/${event.id}/deliveries`, { destinationId: id });

  const answers = await Promise.all([own, own, foreign].map(deliver));

  expect(answers.map(({ status }) => status).sort()).toEqual([202, 404, 409]);
  expect((await receiver.received())[0].headers["webhook-id"]).toBe(event.id);
  expect(await listEvents(gateway, "unrouted=true")).toEqual([]);
});

test("the list filters, and pages newest first", async () => {
  const gateway = await startGateway({ role: "api" });
  const first = await gateway.send("{}", { type: "a", tenant: "acme" }, { "idempotency-key": "k" });
  gateway.clock.advance("1h");
  const rest = await gateway.sendMany(4);
  const { createdAt } = await gateway.get(`/v1/events/${rest[0].id}`);
  const ids = async (query) => (await listEvents(gateway, query)).map(({ id }) => id);

  for (const query of ["type=a", "tenant=acme", "idempotencyKey=k", `until=${createdAt}`]) {
    expect(await ids(query)).toEqual([first.id]);
  }
  expect(await ids(`since=${createdAt.replace("Z", "+00:00")}&source=api`)).toHaveLength(4);

  const seen = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await gateway.get(`/v1/events?limit=2${cursor && `&cursor=${cursor}`}`);
    seen.push(...page.data.map(({ id }) => id));
    cursor = page.nextCursor;
  }
  expect(seen).toEqual([first, ...rest].map(({ id }) => id).reverse());
});

describe("an idempotency key", () => {
  const key = { "idempotency-key": "order-7" };

  test("makes one event of twenty concurrent sends, across gateways", async () => {
    const one = await startGateway();
    const other = await startGateway({ database: one.database });
    await one.addDestination(await startReceiver());

    const sends = Array.from({ length: 20 }, (_, n) => (n % 2 ? one : other).send("{}", {}, key));

    const answers = await Promise.all(sends);
    expect(answers).toEqual(Array(20).fill({ id: answers[0].id, deliveries: 1 }));
    expect(await listEvents(one)).toHaveLength(1);
  });

  test("is the same quoted, bare or in a batch, and another in another tenant", async () => {
    const gateway = await startGateway();
    const asHeader = Buffer.from("größe").toString("latin1");
    const first = await gateway.send("0", {}, { "idempotency-key": asHeader });

    expect(await gateway.send("0", {}, { "idempotency-key": `"${asHeader}"` })).toEqual(first);
    expect(await gateway.sendMany(2, () => ({ body: "0", idempotencyKey: "größe" }))).toEqual([
      first,
      first,
    ]);
    expect(await gateway.send("0", { tenant: "b" }, { "idempotency-key": asHeader })).not.toEqual(
      first,
    );
  });

  test("with another type, payload or routing gets 422", async () => {
    const gateway = await startGateway();
    await gateway.send("{}", { type: "a" }, key);

    for (const [query, body] of [
      ["type=b", "{}"],
      ["type=a", "{ }"],
      ["type=a&orderingKey=k", "{}"],
      ["type=a&destinationId=d", "{}"],
    ]) {
      const answer = await gateway.request("POST", `/v1/events?${query}`, body, key);
      expect(answer.body).toMatchObject({ status: 422, code: "idempotency_mismatch" });
    }
  });
});

test("a batch is all or nothing", async () => {
  const gateway = await startGateway();
  const good = { type: "a", body: "{}", idempotencyKey: "k" };
  const cases = [
    [{ type: "a", body: "{" }, 400, "events[1].body is labelled as JSON"],
    [{ type: "a", body: { id: 1 } }, 400, "events[1].body must be the payload as text"],
    [{ type: "a", body: '"\ud800"' }, 400, "half a surrogate pair"],
    [{ body: "{}" }, 400, "events[1].type is required."],
    [{ ...good, body: "[]" }, 422, 'key "k" was already used'],
    [{ type: "a", body: "{}", destinationId: "none" }, 404, 'no destination "none"'],
  ];

  for (const [bad, status, detail] of cases) {
    const { body } = await gateway.request("POST", "/v1/events/batch", { events: [good, bad] });
    expect(body).toMatchObject({ status, detail: expect.stringContaining(detail) });
  }
  expect(await listEvents(gateway)).toEqual([]);
});

test("an event that the database refuses fails alone, not those committed with it", async () => {
  const gateway = await startGateway();
  await breakInserts(gateway.database, "events", "new.type = 'cursed'");

  const sends = ["a", "cursed", "b"].map((type) =>
    gateway.runtime.events.send({ type, body: "{}" }),
  );

  const outcomes = await Promise.allSettled(sends);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(await listEvents(gateway)).toMatchObject([{ type: "b" }, { type: "a" }]);
});

test("a slip or an excess is refused with its cause, and nothing is stored", async () => {
  const gateway = await startGateway({ maxPayload: "1KB" });
  const form = { "content-type": "application/x-www-form-urlencoded" };
  const batchOf = (count, body) => ({ events: Array(count).fill({ type: "a", body }) });
  const cases = [
    ["", "{}", {}, 400, "type is required."],
    ["?type=a b", "{}", {}, 400, 'such as "invoice.paid"'],
    ["?type=a&type=b", "{}", {}, 400, "type must be one piece of text."],
    ["?type=a&tenat=b", "{}", {}, 400, 'Unknown query parameter "tenat". Did you mean "tenant"?'],
    ["?type=a", "{'a':1}", {}, 400, "labelled as JSON but is not"],
    ["?type=a", "", {}, 400, "labelled as JSON but is not"],
    ["?type=a", "{", { "content-type": "application/cloudevents+json" }, 400, "labelled as JSON"],
    ["?type=a", '{"a":1}', form, 400, "Content-Type: application/json"],
    ["?type=a", "{}", { "content-type": "json" }, 400, "Content-Type is not a media type"],
    ["?type=a", "{}", { "idempotency-key": "k".repeat(256) }, 400, "at most 255 characters"],
    ["?type=a", "1".repeat(1025), {}, 413, "limit of 1KB. Send less, or raise --max-payload"],
    ["?type=a", "1".repeat(30_000_000), {}, 413, "limit of 1KB"],
    ["?type=a", "{}", { "x-big": "x".repeat(17_000) }, 431, "limit of 16KB"],
    [
      "/batch",
      batchOf(1, "1".repeat(1025)),
      {},
      413,
      "events[0].body is larger than the limit of 1KB",
    ],
    ["/batch", batchOf(1001, "1"), {}, 413, "the limit is 1,000"],
    ["/batch", batchOf(0), {}, 400, "events must not be empty."],
    ["/batch", batchOf(1, "1"), { "idempotency-key": "k" }, 400, "its own idempotencyKey"],
  ];

  for (const [rest, body, headers, status, detail] of cases) {
    const answer = await gateway.request("POST", `/v1/events${rest}`, body, headers);
    expect(answer.body).toMatchObject({ status, detail: expect.stringContaining(detail) });
  }
  expect(await listEvents(gateway)).toEqual([]);
});
