import { expect, test } from "vitest";
import { addDeadLetters } from "../support/dead-letters.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";

const idsOf = (items) => items.map(({ id }) => id).sort();
const timeOn = ({ clock }) => new Date(clock()).toISOString();

test("the summary groups dead letters by cause, and each filter narrows it and the lists", async () => {
  const gateway = await startGateway();
  const rejecting = await addLane(gateway, ({ text }) => [400, 400, 400, 422, 422, 200][text]);
  const silent = await addLane(gateway, ({ response }) => new Promise(() => response.destroy()), {
    tenant: "acme",
    retry: { preset: "none" },
  });
  const events = await gateway.sendMany(6, (index) => ({ type: index < 2 ? "early" : "late" }));
  const unanswered = await gateway.send("{}", { tenant: "acme" }, { "idempotency-key": "one" });
  const unrouted = await gateway.send("{}", { tenant: "nobody" });
  await gateway.drained();

  const summary = async (query) =>
    (await gateway.get(`/v1/dead-letters/summary?${new URLSearchParams(query)}`)).data;
  expect(await summary({})).toEqual([
    { destinationId: rejecting.id, reason: "rejected", lastStatusCode: 400, count: 3 },
    { destinationId: rejecting.id, reason: "rejected", lastStatusCode: 422, count: 2 },
    { destinationId: silent.id, reason: "exhausted", lastStatusCode: null, count: 1 },
  ]);

  for (const [filter, listed, dead] of [
    [{ tenant: "acme" }, 1, 1],
    [{ destinationId: rejecting.id }, 6, 5],
    [{ eventId: events[5].id }, 1, 0],
    [{ eventType: "early" }, 2, 2],
    [{ status: "succeeded" }, 1, 0],
    [{ reason: "rejected" }, 5, 5],
    [{ lastStatusCode: 422 }, 2, 2],
    [{ lastStatusCode: 200 }, 1, 0],
    [{ lastStatusCode: "none" }, 1, 1],
    [{ eventType: "late", lastStatusCode: 400, status: "dead" }, 1, 1],
  ]) {
    const summed = (await summary(filter)).reduce((sum, { count }) => sum + count, 0);
    const { length } = await gateway.deliveries(filter);
    expect([filter, length, summed]).toEqual([filter, listed, dead]);
  }

  for (const [query, expected] of [
    ["tenant=acme", [unanswered]],
    ["type=early", events.slice(0, 2)],
    ["idempotencyKey=one", [unanswered]],
    ["unrouted=true", [unrouted]],
    ["unrouted=false&source=api", [...events, unanswered]],
    ["source=system", []],
  ]) {
    const { data } = await gateway.get(`/v1/events?${query}`);
    expect([query, idsOf(data)]).toEqual([query, idsOf(expected)]);
  }
});

test("since and until go by when a delivery finished, however long after its creation", async () => {
  const gateway = await startGateway();
  const prompt = await addDeadLetters(gateway, "prompt", 1);
  const slow = await addLane(gateway, [400], { tenant: "slow" });
  const waiting = await addLane(gateway, [200], { tenant: "waiting" });
  await gateway.post(`${slow.path}/pause`);
  await gateway.post(`${waiting.path}/pause`);
  const late = await gateway.sendMany(3, () => ({ tenant: "slow" }));
  await gateway.send("{}", { tenant: "waiting" });

  gateway.clock.advance("5h");
  const morning = timeOn(gateway);
  await gateway.post(`${slow.path}/resume`);
  const fresh = await gateway.send("{}", { tenant: "slow" });
  const [{ finishedAt, id }] = await Promise.all([...late, fresh].map(gateway.finished));

  const tenants = async (query) => (await gateway.deliveries(query)).map(({ tenant }) => tenant);
  expect(await tenants({ until: morning })).toEqual(["waiting", "prompt"]);
  expect(await tenants({ since: morning })).toEqual(["slow", "slow", "slow", "slow"]);
  expect(idsOf(await gateway.deliveries({ since: finishedAt }))).toContain(id);
  expect(idsOf(await gateway.deliveries({ until: finishedAt }))).not.toContain(id);

  const first = await gateway.get(`/v1/deliveries?since=${morning}&limit=2`);
  const rest = await gateway.deliveries({ since: morning, cursor: first.nextCursor });
  expect([...first.data, ...rest]).toEqual(await gateway.deliveries({ since: morning }));

  const summary = await gateway.get(`/v1/dead-letters/summary?until=${morning}`);
  expect(summary.data).toMatchObject([{ destinationId: prompt.id, count: 1 }]);
  const dryRun = { filter: { since: morning }, dryRun: true };
  expect(await gateway.post("/v1/replays", dryRun)).toEqual({ total: 4 });
  expect(idsOf((await gateway.get(`/v1/events?since=${morning}`)).data)).toEqual([fresh.id]);
  expect((await gateway.get(`/v1/events?until=${morning}`)).data).toHaveLength(5);
});

test("a bulk cancel discards dead letters or stops pending deliveries, and only its matches", async () => {
  const gateway = await startGateway();
  const discarded = await addDeadLetters(gateway, "discarded", 3);
  await addDeadLetters(gateway, "kept", 2);
  const stuck = await addLane(gateway, [500, 200], { retry: SLOW });
  const [head] = await gateway.sendMany(250, (index) => ({
    type: index < 249 ? "stale" : "wanted",
    orderingKey: "line",
  }));
  const cancel = (filter, dryRun) => gateway.post("/v1/deliveries/cancel", { filter, dryRun });

  expect(await cancel({}, true)).toEqual({ total: 5 });
  expect(await cancel({ destinationId: discarded.id })).toEqual({ total: 3 });
  expect(await cancel({ destinationId: discarded.id })).toEqual({ total: 0 });
  const [selected, left] = await gateway.deliveries({ status: "dead" });
  expect(await cancel({ ids: [selected.id] })).toEqual({ total: 1 });
  expect(await gateway.deliveries({ status: "dead" })).toEqual([left]);

  await gateway.attempted(head);
  expect(await cancel({ status: "pending", eventType: "stale" })).toEqual({ total: 249 });
  await gateway.drained();
  expect(stuck.texts()).toEqual(["0", "249"]);
  await expect(cancel({ status: "succeeded" })).rejects.toThrow("must be dead, to discard");
  await expect(cancel(undefined)).rejects.toThrow("400");
});

test("retry now ends a backoff or a cooldown, and never a Retry-After", async () => {
  const gateway = await startGateway();
  const asksToWait = { status: 500, headers: { "retry-after": "3600" } };
  const lane = await addLane(gateway, ({ text }) => (text === "0" ? asksToWait : 500), {
    retry: SLOW,
  });
  const events = await gateway.sendMany(3);
  const [asked, single] = await Promise.all(events.map((event) => gateway.attempted(event)));
  lane.receiver.script = [200];
  const retry = ({ id }) => gateway.request("POST", `/v1/deliveries/${id}/retry`);

  expect((await retry(single)).status).toBe(200);
  expect((await gateway.finished(events[1])).status).toBe("succeeded");
  expect((await retry(single)).body.detail).toContain("Replay it instead");
  expect((await retry(asked)).body).toMatchObject({
    status: 409,
    detail: expect.stringContaining("Retry-After"),
  });

  await gateway.post(`${lane.path}/retry`);
  expect((await gateway.finished(events[2])).status).toBe("succeeded");
  await waitForDispatch(gateway);
  expect((await gateway.delivery(events[0])).attemptCount).toBe(1);

  const breaker = { failures: 1, cooldown: "1h", maxCooldown: "1h" };
  const down = await addLane(gateway, [500, 200], { tenant: "down", retry: SLOW, breaker });
  const probe = await gateway.send("{}", { tenant: "down" });
  await down.breakerIs("open");
  await gateway.post(`${down.path}/retry`);
  expect((await gateway.finished(probe)).status).toBe("succeeded");
});
