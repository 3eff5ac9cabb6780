import { expect, onTestFinished, test } from "vitest";
import { EventBatcher } from "../../src/gateway/event-batcher.ts";
import { Events } from "../../src/gateway/events.ts";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { configure } from "../../src/gateway/options.ts";
import { SILENT } from "../../src/model/logger.ts";
import { drainOutboxStep } from "../../src/worker/outbox.ts";
import { connectTo, insertInOutbox } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

const MEGABYTE = 1024 * 1024;
const MAX_DELIVERIES = 2000;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** A gateway that sends nothing, and a store on its database whose commits the test can see. */
async function start() {
  const gateway = await startGateway({ role: "api" });
  const store = await openConfiguredStore(
    configure({ database: gateway.database, minFreeDisk: "0B" }),
    {},
  );
  onTestFinished(() => store.close());

  const eventsPerCommit = [];
  store.onCommit(({ accepted }) => eventsPerCommit.push(accepted.api + accepted.system));
  const receiver = await startReceiver();
  const addDestinations = (count, fields) =>
    Promise.all(times(count, () => gateway.addDestination(receiver, fields)));

  return {
    gateway,
    store,
    events: new Events(store, new EventBatcher(store), 25 * MEGABYTE),
    query: await connectTo(gateway.database),
    eventsPerCommit,
    addDestinations,
  };
}

const eventOf = (tenant, body = "{}") => ({ type: "a", tenant, body });

test("one tenant's flood of batches holds up neither another's event nor another's batch", async () => {
  const { events } = await start();
  const answered = [];
  const sendBatch = (tenant, size) =>
    events.sendBatch(times(size, () => eventOf(tenant))).then(() => answered.push(tenant));

  const flood = times(12, () => sendBatch("flood", 600));
  await flood[0];
  await Promise.all([sendBatch("light", 1), sendBatch("heavy", 600)]);

  expect(answered.filter((tenant) => tenant === "flood").length).toBeLessThan(9);
  await Promise.all(flood);
});

test("a tenant that holds its share of memory is told to retry, and others are not", async () => {
  const { gateway } = await start();
  const { events } = gateway.runtime;
  // These hold memory until they are answered. They are not JSON, so nothing is stored.
  const invalid = Buffer.alloc(23 * MEGABYTE);
  const flood = Promise.allSettled(times(10, () => events.send(eventOf("flood", invalid))));

  const [own, other] = await Promise.allSettled([
    events.send(eventOf("flood")),
    events.send(eventOf("other")),
  ]);

  expect([own.reason.code, other.status]).toEqual(["overloaded", "fulfilled"]);
  await flood;
  expect(await events.send(eventOf("flood"))).toMatchObject({ deliveries: 0 });
});

test("concurrent sends that fan out are stored in bounded transactions, in order", async () => {
  const { events, eventsPerCommit, addDestinations } = await start();
  await addDestinations(50, { tenant: "wide" });

  const receipts = await Promise.all(times(100, () => events.send(eventOf("wide"))));

  expect(receipts.map(({ deliveries }) => deliveries)).toEqual(times(100, () => 50));
  expect(Math.max(...eventsPerCommit) * 50).toBeLessThanOrEqual(MAX_DELIVERIES);
  expect(sum(eventsPerCommit)).toBe(100);
  const ids = receipts.map(({ id }) => id);
  expect(ids).toEqual(ids.toSorted());
});

test("a batch with more deliveries than a transaction's bound is stored whole, and alone", async () => {
  const { events, eventsPerCommit, addDestinations } = await start();
  await addDestinations(50, { tenant: "wide" });
  const sendBatch = (size) => events.sendBatch(times(size, () => eventOf("wide")));

  await Promise.all([1, 41, 2].map(sendBatch));

  expect(eventsPerCommit).toEqual([1, 41, 2]);
});

test("the outbox bounds its transactions, and takes another tenant's row ahead of a backlog", async () => {
  const { gateway, store, query, eventsPerCommit, addDestinations } = await start();
  await addDestinations(50);
  await query("begin");
  for (const number of times(130, String)) await insertInOutbox(query, { type: number });
  await insertInOutbox(query, { type: "other", tenant: "other" });
  await query("commit");

  const step = drainOutboxStep(store, MEGABYTE, SILENT);
  while ((await step()) === 0);

  const types = (await gateway.get("/v1/events?limit=1000")).data.map(({ type }) => type).reverse();
  expect(types).toEqual(times(130, String).toSpliced(40, 0, "other"));
  expect(Math.max(...eventsPerCommit) * 50).toBeLessThanOrEqual(MAX_DELIVERIES);
});

test("alerts that fan out are sent in bounded transactions, each once", async () => {
  const { store, query, eventsPerCommit, addDestinations } = await start();
  await addDestinations(50);
  await addDestinations(50, { tenant: "operations", sources: ["system"] });
  await query(`insert into reknock.alert_triggers (lane_id, kind, count)
    select lane_id, 'opened', 1 from reknock.destinations where tenant = 'default'`);

  while (await store.hasAlertsDue()) await store.raiseAlerts();

  expect(eventsPerCommit).toEqual([40, 10]);
});
