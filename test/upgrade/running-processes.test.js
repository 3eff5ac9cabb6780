import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import {
  connectTo,
  insertInOutbox,
  listColumns,
  markAsNewer,
  newDatabase,
  temporaryFolder,
} from "../support/databases.js";
import { QUICK, startGateway, startProcess } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { hasReleasedCommit } from "../support/programs.js";
import { HANG } from "../support/receiver.js";
import { buildReleased } from "./released.js";

/** Repeats `action` until the returned function is called, which resolves with the results. */
function repeat(action) {
  const results = [];
  let isStopping = false;
  const running = (async () => {
    while (!isStopping) results.push(await action());
  })();
  return () => {
    isStopping = true;
    return running.then(() => results);
  };
}

test.runIf(hasReleasedCommit)(
  "an upgrade stops a busy released process from acknowledging or sending, and loses nothing",
  async () => {
    const database = await newDatabase();
    const old = await startProcess({ database, bin: buildReleased(temporaryFolder()) });
    const lane = await addLane(old, [200], { timeout: "1m" });
    const waiting = await addLane(old, [200], { tenant: "waiting" });
    await old.post(`${waiting.path}/pause`);
    const delivery = await old.delivery(await old.send("{}", { tenant: "waiting" }));

    const query = await connectTo(database);
    const stopSending = repeat(() => old.request("POST", "/v1/events?type=a", "{}"));
    const stopInserting = repeat(async () => {
      await insertInOutbox(query, { payload: '"outbox"' });
      await old.get("/healthz");
    });
    await lane.receiver.received(50);

    const api = await startGateway({ database, role: "api" });
    const acknowledged = (await stopSending()).filter(({ status }) => status === 202);
    const inserted = await stopInserting();

    for (const [path, body] of [
      ["/v1/events?type=a", {}],
      [`/v1/events?type=a&destinationId=${lane.id}`, {}],
      ["/v1/destinations", { url: lane.receiver.url }],
      [`${waiting.path}/resume`],
      [`/v1/deliveries/${delivery.id}/cancel`],
      ["/v1/events/purge", { filter: { tenant: "waiting" } }],
      ["/v1/sources", { name: "a", provider: "none" }],
      ["/v1/replays", { filter: {} }],
      ["/v1/portal-links", { tenant: "a" }],
    ]) {
      expect((await old.request("POST", path, body)).status, path).toBeGreaterThanOrEqual(500);
    }

    await api.post(`${waiting.path}/resume`);
    await old.program.printed(/Polling for work is interrupted/);
    await old.program.stop();
    expect(waiting.receiver.arrivals).toEqual([]);

    // The clock ends the leases of requests that the released process could not record.
    api.clock.advance("2m");
    await startGateway({ database, clock: api.clock });
    await eventually(async () => (await query("select id from reknock.outbox")).length === 0);
    await api.drained();

    const arrived = new Map(lane.receiver.arrivals.map((one) => [one.headers["webhook-id"], one]));
    expect(acknowledged.filter(({ body }) => !arrived.has(body.id))).toEqual([]);
    expect([...arrived.values()].filter(({ text }) => text === '"outbox"')).toHaveLength(
      inserted.length,
    );
    expect(waiting.receiver.arrivals).toHaveLength(1);
  },
);

test("a process that finds a newer format stops acknowledging and sending, and says why", async () => {
  const gateway = await startGateway();
  const { receiver } = await addLane(gateway, [HANG], { limits: { concurrency: 1 } });
  await gateway.sendMany(2);
  const [first] = await receiver.received(1);

  await markAsNewer(gateway.database);
  first.answer(200);
  const failure = await eventually(() =>
    gateway.logs.find(({ message }) => message.startsWith("Delivering is interrupted")),
  );

  const reason = /now in format 9999.*Replace this process/;
  expect(failure.cause).toMatch(reason);
  for (const request of [
    ["GET", "/readyz"],
    ["POST", "/v1/events?type=a", "{}"],
  ]) {
    const { status, body } = await gateway.request(...request);
    expect([status, body.detail]).toEqual([503, expect.stringMatching(reason)]);
  }
  expect(receiver.arrivals).toHaveLength(1);
});

test("a worker goes on delivering when every table gains a column", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, (_arrival, index) => (index % 3 ? 200 : 500), {
    retry: QUICK,
  });
  async function deliverSome(round) {
    for (let index = 0; index < 10; index += 1) {
      const key = `${round} ${index}`;
      await gateway.send("{}", { orderingKey: `${index % 2}` }, { "idempotency-key": key });
    }
    await gateway.drained();
  }
  await deliverSome("before");

  const query = await connectTo(gateway.database);
  for (const table of new Set((await listColumns(query)).map(({ table }) => table))) {
    await query(`alter table reknock.${table} add column added_later text`);
  }
  await deliverSome("after");

  expect(await gateway.deliveries({ destinationId: lane.id, status: "succeeded" })).toHaveLength(
    20,
  );
  expect(gateway.logs.filter(({ level }) => level === "error")).toEqual([]);
});
