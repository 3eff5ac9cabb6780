import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { addDeadLetters } from "../support/dead-letters.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { HANG } from "../support/receiver.js";

/** Short enough for passes to come round quickly. */
const BRIEF = "1s";

const statusOf = async (gateway, path) => (await gateway.request("GET", path)).status;
const isGone = async (gateway, { id }) => (await statusOf(gateway, `/v1/events/${id}`)) === 404;
const erased = (gateway, event) => eventually(() => isGone(gateway, event));
const purge = (gateway, filter, rest) => gateway.post("/v1/events/purge", { filter, ...rest });

async function rowsIn(gateway, ...tables) {
  const query = await connectTo(gateway.database);
  const counts = [];
  for (const table of tables) counts.push((await query(`select 1 from reknock.${table}`)).length);
  return counts;
}

test("retention takes what is finished, and leaves what is owed and the idempotency keys", async () => {
  const gateway = await startGateway({ retention: BRIEF });
  const dead = await addDeadLetters(gateway, "dead", 1);
  await addLane(gateway, [200]);
  const paused = await addLane(gateway, [200], { eventTypes: ["shared"] });
  await gateway.post(`${paused.path}/pause`);
  const halfDone = await gateway.send('"owed"', { type: "shared" });
  const unrouted = await gateway.send("{}", { tenant: "nobody" });
  const sendKeyed = () => gateway.send("{}", {}, { "idempotency-key": "once" });
  const keyed = await sendKeyed();

  await Promise.all([erased(gateway, keyed), erased(gateway, unrouted)]);
  await eventually(async () => (await gateway.deliveries()).length === 2);
  expect(await rowsIn(gateway, "events", "attempts")).toEqual([2, 1]);
  expect(await sendKeyed()).toEqual(keyed);
  expect(await statusOf(gateway, `/v1/events/${dead.events[0].id}/payload`)).toBe(200);

  gateway.clock.advance("25h");
  await gateway.post(`${paused.path}/resume`);
  await erased(gateway, halfDone);
  expect(paused.texts()).toEqual(['"owed"']);
  await eventually(async () => (await sendKeyed()).id !== keyed.id);
  expect(await isGone(gateway, dead.events[0])).toBe(false);
});

test("two workers expire dead letters together, counting from when each finished", async () => {
  const first = await startGateway();
  const { database, clock } = first;
  const lane = await addLane(first, [410]);
  await first.finished(await first.send());
  await first.sendMany(700);
  const slow = await addLane(first, [400], { tenant: "slow" });
  await first.post(`${slow.path}/pause`);
  const recent = await first.send("{}", { tenant: "slow" });
  clock.advance("2h");
  await first.post(`${slow.path}/resume`);
  await first.finished(recent);

  const options = { database, clock, deadRetention: "1h" };
  const workers = await Promise.all([startGateway(options), startGateway(options)]);

  await eventually(async () => (await first.deliveries({ destinationId: lane.id })).length === 0);
  expect(await rowsIn(first, "events", "deliveries", "attempts")).toEqual([1, 1, 1]);
  expect(workers.flatMap(({ logs }) => logs).filter(({ level }) => level === "error")).toEqual([]);
});

test("a purge erases one event or a tenant, and what is undelivered only when told to", async () => {
  const gateway = await startGateway();
  const other = await addDeadLetters(gateway, "other", 1);
  const lane = await addDeadLetters(gateway, "acme", 2);
  const [one] = await gateway.sendMany(3, () => ({ tenant: "acme", body: "1234" }));
  await gateway.drained();

  const single = { events: 1, deliveries: 1, bytes: 4, kept: 0 };
  expect(await purge(gateway, { eventId: one.id }, { dryRun: true })).toEqual(single);
  expect(await isGone(gateway, one)).toBe(false);
  expect(await purge(gateway, { eventId: one.id })).toEqual(single);
  expect(await isGone(gateway, one)).toBe(true);
  expect(await purge(gateway, { tenant: "acme" })).toMatchObject({ events: 2, kept: 2 });
  await expect(purge(gateway, {})).rejects.toThrow("must not be empty");

  lane.receiver.script = [HANG];
  await gateway.sendMany(250, () => ({ tenant: "acme", orderingKey: "line" }));
  const inFlight = (await lane.receiver.received(4))[3];
  const all = await purge(gateway, { tenant: "acme" }, { includeUndelivered: true });
  expect(all).toMatchObject({ events: 252, deliveries: 252, kept: 0 });

  lane.receiver.script = [200];
  inFlight.answer(500);
  const next = await gateway.send("{}", { tenant: "acme", orderingKey: "line" });
  expect((await gateway.finished(next)).status).toBe("succeeded");
  expect(lane.texts().slice(3)).toEqual(["0", "{}"]);
  expect(await isGone(gateway, other.events[0])).toBe(false);
  await gateway.stop();
  expect(await rowsIn(gateway, "events", "deliveries", "attempts", "delivery_queue")).toEqual([
    2, 2, 2, 0,
  ]);
  expect(gateway.logs.filter(({ level }) => level === "error")).toEqual([]);
});
