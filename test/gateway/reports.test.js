import { expect, test } from "vitest";
import { clientOf, eventually } from "../support/client.js";
import { addDeadLetters } from "../support/dead-letters.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { HANG } from "../support/receiver.js";

const BREAKER = { failures: 2, cooldown: "1h", maxCooldown: "1h" };

async function scrape(client) {
  const lines = (await client.request("GET", "/metrics")).bytes.toString().split("\n");
  const samples = lines.filter((line) => /^\w/.test(line)).map((line) => line.split(" "));
  return Object.fromEntries(samples.map(([series, value]) => [series, Number(value)]));
}

/** Leaves 3 successes, 2 dead letters, and 2 failures with 1 more delivery behind an open breaker. */
async function haveBadNight(gateway) {
  await addLane(gateway, [200], { tenant: "healthy" });
  await gateway.sendMany(3, () => ({ tenant: "healthy" }));
  const rejecting = await addDeadLetters(gateway, "rejecting", 2);
  const down = await addLane(gateway, [500], { retry: SLOW, breaker: BREAKER });
  await gateway.sendMany(2);
  await down.breakerIs("open");
  await gateway.send();
  return { rejecting, down };
}

test("metrics count what happened, in a fixed set of series, and need a key on every role", async () => {
  const gateway = await startGateway();
  const atStart = await scrape(gateway);
  await haveBadNight(gateway);
  gateway.clock.advance("5m");

  const metrics = await scrape(gateway);
  expect(Object.keys(metrics)).toEqual(Object.keys(atStart));
  expect(Object.keys(metrics).filter((name) => !/^(reknock|process|nodejs)_/.test(name))).toEqual(
    [],
  );
  expect(metrics).toMatchObject({
    'reknock_events_accepted_total{source="api"}': 8,
    'reknock_attempts_total{outcome="2xx"}': 3,
    'reknock_attempts_total{outcome="4xx"}': 2,
    'reknock_attempts_total{outcome="5xx"}': 2,
    'reknock_given_up_total{reason="rejected"}': 2,
    'reknock_dead_letters{reason="rejected"}': 2,
    reknock_attempt_duration_seconds_count: 7,
    reknock_accept_to_delivery_seconds_count: 3,
    reknock_backlog: 3,
    reknock_open_breakers: 1,
    reknock_store_up: 1,
  });
  expect(metrics.reknock_oldest_due_age_seconds).toBeGreaterThanOrEqual(300);

  const { database, clock, runtime } = gateway;
  const worker = await startGateway({ database, clock, role: "worker" });
  const keyWith = async (scope) => (await runtime.keys.create({ scope })).key;
  for (const { url } of [gateway, worker]) {
    expect((await fetch(`${url}/metrics`)).status).toBe(401);
    expect((await clientOf(url, await keyWith("send")).request("GET", "/metrics")).status).toBe(
      403,
    );
    expect((await scrape(clientOf(url, await keyWith("read")))).reknock_backlog).toBe(3);
  }
});

test("the status and the counts over time add up, for one destination and for all", async () => {
  const gateway = await startGateway();
  const { rejecting, down } = await haveBadNight(gateway);
  async function totals(path) {
    const { data } = await gateway.get(path);
    const sum = (name) => data.reduce((total, step) => total + step[name], 0);
    return ["succeeded", "retried", "dead"].map(sum).join();
  }

  expect(await gateway.get("/v1/status")).toMatchObject({
    backlog: 3,
    oldestDueAt: expect.any(String),
    deadLetters: { rejected: 2, exhausted: 0 },
    destinations: { total: 3, paused: 0, disabled: 0, openBreakers: 1 },
  });
  await eventually(async () => (await totals("/v1/counts")) === "3,2,2");
  expect(await totals(`${rejecting.path}/counts`)).toBe("0,0,2");
  expect(await totals(`${down.path}/counts?step=1d`)).toBe("0,2,0");

  const range = "since=2020-01-01T00:07:00Z&until=2020-01-01T00:20:00Z&step=5m";
  const { data } = await gateway.get(`/v1/counts?${range}`);
  expect(data.map(({ at }) => at.slice(11, 16))).toEqual(["00:05", "00:10", "00:15"]);
  await expect(gateway.get("/v1/counts?step=90s")).rejects.toThrow("whole number of minutes");
  await expect(gateway.get("/v1/counts?since=2020-01-01T00:00:00Z")).rejects.toThrow("longer step");
});

test("a lane's report says in plain words what it is doing", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [500], { retry: SLOW, breaker: BREAKER });
  const report = () => gateway.get(`${lane.path}/lane`);
  const messageAfter = async (step) => {
    lane.receiver.script = [step];
    await gateway.attempted(await gateway.send());
    return (await report()).message;
  };

  expect((await report()).message).toBe("Nothing has been delivered yet.");
  expect(await messageAfter(200)).toBe("Deliveries go out as they come.");
  expect(await messageAfter(500)).toBe("The last request failed. The breaker opens at 2 in a row.");
  expect(await messageAfter(500)).toMatch(/^The breaker opened .+ ago/);
  const open = await report();
  expect(open).toMatchObject({ breaker: "open", backlog: 2, inFlight: 0 });
  expect(Date.parse(open.nextProbeAt) - Date.parse(open.outageSince)).toBeGreaterThan(60_000);

  await gateway.post(`${lane.path}/pause`);
  expect(await report()).toMatchObject({ pausedBy: "admin", nextProbeAt: null });
  await gateway.post("/v1/deliveries/cancel", { filter: { status: "pending" } });
  await gateway.post(`${lane.path}/resume`);
  await messageAfter(500);
  await gateway.patch(lane.path, { breaker: false });
  expect((await report()).message).toBe("The last request failed.");
  expect(await messageAfter(410)).toMatch(/^Disabled\. .*410.* dead letters until it is resumed/);

  const busy = await addLane(gateway, [HANG], { tenant: "busy" });
  await gateway.send("{}", { tenant: "busy" });
  const [arrival] = await busy.receiver.received();
  expect((await gateway.get(`${busy.path}/lane`)).inFlight).toBe(1);
  arrival.answer({ status: 429, headers: { "retry-after": "600" } });
  await eventually(async () => (await busy.health()).heldUntil);
  expect((await gateway.get(`${busy.path}/lane`)).message).toContain("Retry-After holds all");
});
