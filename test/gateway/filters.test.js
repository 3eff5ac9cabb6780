import { expect, test } from "vitest";
import { addPager } from "../support/alerts.js";
import { eventually } from "../support/client.js";
import { ended } from "../support/dead-letters.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal, withKey } from "../support/portal.js";
import { addSource } from "../support/sources.js";

const LARGE = JSON.stringify({ amount: 5000, padding: "x".repeat(1024 * 1024) });

test("false or a missing field makes no delivery, and any other failure a dead letter", async () => {
  const gateway = await startGateway();
  const pager = await addPager(gateway);
  const lane = await addLane(gateway, [200], { filter: "body.amount > 1000" });

  const bodies = ['{"amount": 1500}', '{"amount": 5}', "{}", '{"amount": "many"}', LARGE];
  const events = await gateway.sendMany(bodies.length, (index) => ({ body: bodies[index] }));
  expect(events.map(({ deliveries }) => deliveries)).toEqual([1, 0, 0, 1, 1]);

  const failed = await gateway.finished(events[3]);
  expect(failed).toMatchObject({
    status: "dead",
    reason: "expression",
    attempts: [{ request: null }],
  });
  expect(failed.attempts[0].error.message).toMatch(
    /^The filter failed: no such overload.*column 1/,
  );
  expect((await gateway.finished(events[4])).attempts[0].error.message).toMatch(/over the limit/);
  expect((await pager.heard(lane, 1))[0].data.counts).toEqual({ expression: 2 });
  expect(await lane.health()).toMatchObject({ state: "degraded", breaker: "closed" });

  await gateway.post(`/v1/deliveries/${failed.id}/replay`);
  await gateway.post(`${lane.path}/test`);
  await lane.receiver.received(3);
  expect(lane.texts()).toEqual(expect.arrayContaining([bodies[0], bodies[3]]));
  expect((await gateway.finished(events[3])).attempts.map(({ number }) => number)).toEqual([1, 2]);
});

test("a filter sees a provider's headers and the event's fields", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "none");
  const filter = `headers['x-shop'] == 'riga' && event.source == '${source.id}' && event.id != ''`;
  await gateway.patch(source.lane.path, { filter });

  await source.post("oslo", { "X-Shop": "oslo" });
  await source.post("riga", { "X-Shop": "riga", "X-Token": "hunter2" });
  await gateway.drained();
  expect(source.lane.texts()).toEqual(["riga"]);

  const [{ id: eventId }] = (await gateway.get("/v1/events")).data;
  const input = { eventId, transform: { body: "headers['x-token']" } };
  const reader = await withKey(gateway, "read");
  expect((await gateway.post("/v1/expressions/preview", input)).body).toBe("hunter2");
  expect((await reader.post("/v1/expressions/preview", input)).body).toBe("********");
});

test("a destination with channels gets only the events that have one of them", async () => {
  const gateway = await startGateway();
  const all = await addLane(gateway, [200]);
  const some = await addLane(gateway, [200], { channels: ["b", "project_1"] });

  const first = await gateway.send("1", { channels: "c, b,," }, { "idempotency-key": "k" });
  await gateway.send("2", { channels: "project-1" });
  await gateway.post("/v1/events?type=a&channels=a&channels=project_1", "3");
  await gateway.sendMany(2, (index) => ({ body: `${4 + index}`, channels: index ? ["b"] : [] }));
  await gateway.drained();
  expect([all.texts().length, some.texts().sort()]).toEqual([5, ["1", "3", "5"]]);
  expect((await gateway.get(`/v1/events/${first.id}`)).channels).toEqual(["b", "c"]);

  const repeat = (channels) => gateway.send("1", { channels }, { "idempotency-key": "k" });
  expect(await repeat("b,c")).toEqual(first);
  await expect(repeat("b")).rejects.toThrow(/422/);
  await expect(gateway.send("1", { channels: [..."abcdefghijk"] })).rejects.toThrow(/at most 10/);
  await expect(gateway.send("1", { channels: "a b" })).rejects.toThrow(/channels\[0\] must be/);
});

test("a backfill follows the channels and the filter", async () => {
  const gateway = await startGateway();
  const padding = "x".repeat(200_000);
  const amounts = [1, 2000, 3000, "many", 4000];
  await gateway.sendMany(amounts.length, (index) => ({
    body: JSON.stringify({ amount: amounts[index], padding }),
    channels: [index === 2 ? "eu-2" : "eu"],
  }));
  const lane = await addLane(gateway, [200], { channels: ["eu"], filter: "body.amount > 1000" });

  const backfill = await gateway.post(`${lane.path}/backfill`, { since: "2020-01-01" });
  await ended(gateway, backfill);
  await gateway.drained();
  expect(
    lane
      .texts()
      .map((text) => JSON.parse(text).amount)
      .sort(),
  ).toEqual([2000, 4000]);
  expect(await gateway.get(`/v1/replays/${backfill.id}`)).toMatchObject({
    replayed: 3,
    skippedBy: { filtered: 1 },
    outcomes: { succeeded: 2, dead: 1 },
  });
});

test("a portal can set and preview expressions, on its own events alone", async () => {
  const gateway = await startGateway();
  const portal = await openPortal(gateway, "acme");
  const own = await gateway.send('{"id": 1152921506151679043}', { tenant: "acme" });
  const other = await gateway.send("{}", { tenant: "other" });
  const preview = (input) => portal.post("/v1/expressions/preview", input);

  expect(
    await preview({ eventId: own.id, filter: "body.id > 1", transform: { body: "[body.id]" } }),
  ).toEqual({
    matches: true,
    body: "[1152921506151679043]",
    error: null,
  });
  expect(await preview({ body: { a: 1 }, filter: "body.b == 1" })).toEqual({
    matches: false,
    body: null,
    error: null,
    missingField: "b",
  });
  expect((await preview({ body: "{}", filter: "body >" })).error).toMatch(/line 1, column 7/);
  expect((await preview({ body: "{}", filter: "size(body.a)" })).error).toMatch(/true or false/);
  await expect(preview({ eventId: other.id, filter: "true" })).rejects.toThrow(/404/);
  await gateway.delete(`/v1/events/${own.id}/payload`);
  await expect(preview({ eventId: own.id, filter: "true" })).rejects.toThrow(/has been erased/);
  await expect(preview({ filter: "true" })).rejects.toThrow(/either eventId or body/);

  const url = "https://receiver.invalid/";
  const { body } = await portal.request("POST", "/v1/destinations", { url, filter: "body.a = 1" });
  expect(body.errors).toEqual([{ path: ["filter"], message: expect.stringMatching(/column 8/) }]);

  const loops = `${"[0,1,2,3,4,5,6,7,8,9].all(x, ".repeat(9)}true${")".repeat(9)}`;
  await portal.post("/v1/destinations", { url, filter: loops });
  const stopped = await gateway.send("{}", { tenant: "acme" });
  await eventually(async () => (await portal.deliveries({ reason: "expression" })).length > 0);
  expect((await portal.finished(stopped)).attempts[0].error.message).toMatch(/too much work/);
});
