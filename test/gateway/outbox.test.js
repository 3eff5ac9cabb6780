import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { breakInserts, connectTo, insertInOutbox } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

async function startWithOutbox(options) {
  const gateway = await startGateway(options);
  const receiver = await startReceiver();
  await gateway.addDestination(receiver);
  const query = await connectTo(gateway.database);

  async function write(rows, ending = "commit") {
    await query("begin");
    for (const row of rows) await insertInOutbox(query, row);
    await query(ending);
  }

  const left = () => query("select payload, problem from reknock.outbox order by id");

  /** The payloads that have arrived, once nothing is on its way. */
  async function arrived() {
    await eventually(async () => (await left()).every(({ problem }) => problem !== null));
    await gateway.drained();
    return receiver.arrivals.map(({ text }) => text);
  }
  return { gateway, receiver, query, write, left, arrived };
}

test("a commit sends its row once, byte for byte, and a rollback sends nothing", async () => {
  const { receiver, write, left, arrived } = await startWithOutbox();
  const payload = '{"b":1, "id":1152921506151679042,"s":"\\u0000 é 🙂"}';

  await write([{ payload: '"rolled back"' }], "rollback");
  await write([{ payload }]);

  expect(await arrived()).toEqual([payload]);
  expect(receiver.arrivals[0].headers["content-type"]).toBe("application/json");
  expect(await left()).toEqual([]);
});

test("the optional columns reach the event", async () => {
  const { gateway, write, arrived } = await startWithOutbox();

  await write([
    { tenant: "acme", content_type: "text/csv", ordering_key: "o", idempotency_key: "i" },
  ]);

  expect(await arrived()).toEqual([]);
  expect((await gateway.get("/v1/events")).data).toMatchObject([
    { tenant: "acme", contentType: "text/csv", orderingKey: "o", idempotencyKey: "i" },
  ]);
});

test("a bad row is set aside with its problem, blocks nothing, and goes once it is mended", async () => {
  const { gateway, query, write, left, arrived } = await startWithOutbox({ maxPayload: "1KB" });

  await write([
    { payload: "1", type: "not a type" },
    { payload: "{" },
    { payload: "2".repeat(1025) },
    { payload: "3", content_type: "text/plain\r\nx-injected: 1" },
    { payload: "4", ordering_key: "" },
    { payload: "5" },
  ]);

  expect(await arrived()).toEqual(["5"]);
  expect((await left()).map(({ problem }) => problem)).toEqual(
    [/^type /, /not valid JSON/, /limit of 1KB/, /^content_type /, /^ordering_key /].map((text) =>
      expect.stringMatching(text),
    ),
  );
  await eventually(() => gateway.logs.filter(({ outboxId }) => outboxId).length === 5);

  await query("update reknock.outbox set type = 'mended', problem = null where payload = '1'");
  expect(await arrived()).toEqual(["5", "1"]);
});

test("idempotency keys are shared with the API, and a mismatch is set aside", async () => {
  const { gateway, write, left, arrived } = await startWithOutbox();
  await gateway.send("1", {}, { "idempotency-key": "a" });

  await write([
    { payload: "1", idempotency_key: "a" },
    { payload: "2", idempotency_key: "b" },
    { payload: "2", idempotency_key: "b" },
    { payload: "3", idempotency_key: "a" },
  ]);

  expect((await arrived()).sort()).toEqual(["1", "2"]);
  expect(await left()).toEqual([{ payload: "3", problem: expect.stringMatching(/already used/) }]);
  const [first] = (await gateway.get("/v1/events?idempotencyKey=b")).data;
  expect((await gateway.send("2", {}, { "idempotency-key": "b" })).id).toBe(first.id);
});

test("three workers send each row once, and keep the order of an ordering key", async () => {
  const { gateway, write, arrived } = await startWithOutbox();
  await Promise.all([1, 2].map(() => startGateway({ database: gateway.database })));
  const numbers = Array.from({ length: 1100 }, (_, number) => number);
  const isOrdered = (number) => number % 50 === 0;

  await write(
    numbers.map((number) => ({
      payload: String(number),
      ...(isOrdered(number) ? { ordering_key: "one" } : { tenant: "unrouted" }),
    })),
  );

  expect((await arrived()).map(Number)).toEqual(numbers.filter(isOrdered));
  const page = await gateway.get("/v1/events?limit=1000");
  expect((await gateway.get(`/v1/events?limit=1000&cursor=${page.nextCursor}`)).data).toHaveLength(
    100,
  );
});

test("a row that the database refuses is set aside alone", async () => {
  const { gateway, write, left, arrived } = await startWithOutbox();
  await breakInserts(gateway.database, "events", "new.type = 'cursed'");

  await write([{ payload: "1" }, { payload: "2", type: "cursed" }, { payload: "3" }]);

  expect((await arrived()).sort()).toEqual(["1", "3"]);
  expect(await left()).toEqual([{ payload: "2", problem: expect.stringMatching(/on purpose/) }]);
});

test("while the database refuses every event, rows wait and none is set aside", async () => {
  const { gateway, write, left, arrived } = await startWithOutbox();
  const repair = await breakInserts(gateway.database, "events");

  await write(["1", "2", "3"].map((payload) => ({ payload, ordering_key: "one" })));
  await eventually(() => gateway.logs.some(({ level }) => level === "error"));
  await repair();

  expect(await arrived()).toEqual(["1", "2", "3"]);
  expect(await left()).toEqual([]);
});

test("a row that needs less of the database than a refused one does not get that one set aside", async () => {
  const { gateway, write, left, arrived } = await startWithOutbox();
  await gateway.send('"repeat"', {}, { "idempotency-key": "used" });
  const repair = await breakInserts(gateway.database, "deliveries");

  await write([
    { payload: "1" },
    { payload: '"unrouted"', tenant: "nobody" },
    { payload: '"repeat"', idempotency_key: "used" },
  ]);
  await eventually(async () => (await left()).length === 1);
  await eventually(() => gateway.logs.some(({ level }) => level !== "info" && level !== "debug"));
  expect(await left()).toEqual([{ payload: "1", problem: null }]);
  await repair();

  expect((await arrived()).sort()).toEqual(['"repeat"', "1"]);
});
