import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { bodies, ended } from "../support/dead-letters.js";
import { startGateway } from "../support/gateway.js";
import { addLane, startWorkers } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { addSource } from "../support/sources.js";

const ALL = { since: "2020-01-01", perSecond: 100_000 };

const start = (client, lane, input) => client.post(`${lane.path}/backfill`, { ...ALL, ...input });

const sendText = (gateway, text, query) =>
  gateway.send(text, query, { "content-type": "text/plain" });

async function backfill(client, lane, input) {
  const done = await ended(client, await start(client, lane, input));
  await client.drained();
  return client.get(`/v1/replays/${done.id}`);
}

test("a backfill sends what the destination matches today and has no delivery of", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "none");
  const lane = await addLane(gateway, [200], { eventTypes: ["invoice.paid"] });
  const other = await addLane(gateway, [200], { eventTypes: ["unsent"] });
  const now = () => new Date(gateway.clock()).toISOString();

  await sendText(gateway, "too early", { type: "or_er.made" });
  gateway.clock.advance("1h");
  const since = now();
  const missed = await sendText(gateway, "missed", { type: "or_er.made" });
  await sendText(gateway, "missed too", { type: "or_er.line.added" });
  await sendText(gateway, "had", { type: "invoice.paid" });
  for (const type of ["order.made", "OR_ER.made", "or_er"]) await sendText(gateway, type, { type });
  await sendText(gateway, "another tenant's", { type: "or_er.made", tenant: "acme" });
  await sendText(gateway, "for one alone", { type: "or_er.made", destinationId: other.id });
  await source.post("{}");
  gateway.clock.advance("1h");
  const until = now();
  await sendText(gateway, "too late", { type: "or_er.made" });
  await gateway.drained();
  await gateway.patch(lane.path, { eventTypes: ["invoice.paid", "or_er.*"] });

  const dryRun = await gateway.request("POST", `${lane.path}/backfill`, {
    since,
    until,
    dryRun: true,
  });
  expect([dryRun.status, dryRun.body]).toEqual([200, { total: 2 }]);
  expect(await backfill(gateway, lane, { since, until })).toMatchObject({
    kind: "backfill",
    status: "done",
    filter: { destinationId: lane.id, since, until },
    total: 2,
    replayed: 2,
    outcomes: { succeeded: 2, pending: 0, dead: 0 },
  });
  expect(lane.texts().sort()).toEqual(["had", "missed", "missed too"]);
  expect(await gateway.get(`/v1/events/${missed.id}`)).toMatchObject({ deliveries: 1 });
  expect(await backfill(gateway, lane, { since, until })).toMatchObject({ total: 0 });
});

test("concurrent backfills send each event once, in order of key, across a restart", async () => {
  const [first, second] = await startWorkers(2);
  const { database, clock } = first;
  const api = await startGateway({ database, clock, role: "api" });
  const isKeyed = (index) => index % 50 === 10;
  await api.sendMany(520, (index) => (isKeyed(index) ? { orderingKey: "order-7" } : {}));
  const lane = await addLane(api, [200]);

  const started = await Promise.all([1, 2].map(() => start(api, lane, { perSecond: 500 })));
  await lane.receiver.received(5);
  await Promise.all([first.stop(), second.stop()]);
  await startGateway({ database, clock, role: "worker" });
  const [one, two] = await Promise.all(started.map((each) => ended(api, each)));
  await api.drained();

  expect(one.replayed + two.replayed).toBe(520);
  expect(lane.texts().sort()).toEqual(bodies(520).sort());
  expect(lane.texts().filter(isKeyed)).toEqual(bodies(520).filter(isKeyed));

  // These are more deliveries than a replay lists in one step.
  await api.post(`${lane.path}/pause`);
  const again = await api.post("/v1/replays", { filter: { status: "succeeded" }, perSecond: 1e5 });
  expect(await ended(api, again)).toMatchObject({ replayed: 520, pendingBy: { paused: 520 } });
});

test("a portal backfills only the events that it can see", async () => {
  const gateway = await startGateway();
  const tenant = "acme";
  const source = await addSource(gateway, "none", { tenant });
  await addLane(gateway, [200], { tenant, sources: ["api", source.id], eventTypes: ["private"] });
  await sendText(gateway, "hidden", { tenant, type: "private" });
  await sendText(gateway, "seen", { tenant });
  const lane = await addLane(gateway, [200], { tenant });

  expect(await backfill(await openPortal(gateway, tenant), lane)).toMatchObject({ total: 1 });
  expect(lane.texts()).toEqual(["seen"]);
});

test("an event whose delivery retention has deleted is not sent again", async () => {
  const gateway = await startGateway({ retention: "1d" });
  const lane = await addLane(gateway, [200]);
  await addLane(gateway, [400]);
  await gateway.send();
  await gateway.drained();
  await gateway.stop();

  gateway.clock.advance("2d");
  const { database, clock } = gateway;
  const later = await startGateway({ database, clock, retention: "1d" });
  await eventually(async () => (await later.deliveries()).length === 1);

  expect(await backfill(later, lane)).toMatchObject({ replayed: 0, skippedBy: { expired: 1 } });
  expect(lane.texts()).toHaveLength(1);
});

test("a backfill is refused with the cause, and stops when its destination is deleted", async () => {
  const gateway = await startGateway();
  await gateway.sendMany(3);
  const lane = await addLane(gateway, [200]);
  const disabled = await addLane(gateway, [200], { status: "disabled" });

  await expect(start(gateway, lane, { since: undefined })).rejects.toThrow(/400 since/);
  await expect(start(gateway, lane, { until: "2019-01-01" })).rejects.toThrow("later than since");
  await expect(start(gateway, disabled)).rejects.toThrow(/409 .* is disabled/);
  await expect(start(gateway, { path: "/v1/destinations/none" })).rejects.toThrow("404");

  const started = await start(gateway, lane, { perSecond: 0.001 });
  await lane.receiver.received(1);
  await gateway.request("DELETE", lane.path);
  gateway.clock.advance("1h");
  expect(await ended(gateway, started)).toMatchObject({ replayed: 1, skippedBy: { deleted: 2 } });
});
