import { describe, expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { addLane, startWorkers, waitForDispatch } from "../support/lanes.js";
import { HANG } from "../support/receiver.js";

const BREAKER = { failures: 3, cooldown: "1m", maxCooldown: "3m" };

/** A lane whose breaker three failures have just opened. They are not due again for ten minutes. */
async function openLane(gateway, { breaker, retry } = {}) {
  const lane = await addLane(gateway, [500], {
    timeout: "10m",
    breaker: { ...BREAKER, ...breaker },
    retry: { ...SLOW, ...retry },
  });
  const failed = await gateway.sendMany(3, (index) => ({ body: `"failed ${index}"` }));
  await lane.breakerIs("open");
  return { ...lane, failed };
}

async function openings(lane) {
  return (await lane.transitions()).filter(({ type }) => type === "breaker-opened");
}

describe("opening", () => {
  test.each([500, 503, 429])("takes exactly `failures` answers of %i in a row", async (status) => {
    const gateway = await startGateway();
    const script = [200, status, status, 200, status];
    const limits = { concurrency: 1 };
    const lane = await addLane(gateway, script, { breaker: BREAKER, retry: SLOW, limits });

    await gateway.sendMany(20);
    await lane.breakerIs("open");
    await waitForDispatch(gateway);

    expect(lane.receiver.arrivals).toHaveLength(7);
  });

  test("never happens with `breaker: false`", async () => {
    const gateway = await startGateway();
    const retry = { ...QUICK, maxAttempts: 30 };
    const lane = await addLane(gateway, [500], { breaker: false, retry });

    const delivery = await gateway.finished(await gateway.send());

    expect(delivery).toMatchObject({ reason: "exhausted", attemptCount: 30 });
    expect(await lane.transitions()).toEqual([]);
  });

  test("is not brought about by a payload that fails while others succeed", async () => {
    const gateway = await startGateway();
    const script = ({ text }) => (text === '"poison"' ? 500 : 200);
    const retry = { schedule: ["10m", ...Array(8).fill("1ms")], jitter: "none" };
    const lane = await addLane(gateway, script, { breaker: BREAKER, retry });

    const poison = await gateway.send('"poison"');
    await gateway.attempted(poison);
    await gateway.finished(await gateway.send());
    gateway.clock.advance("10m");

    expect(await gateway.finished(poison)).toMatchObject({ attemptCount: 10 });
    expect(await lane.transitions()).toEqual([]);
  });
});

describe("an open breaker", () => {
  test("keeps deliveries waiting at no cost in attempts, also across a restart", async () => {
    const before = await startGateway();
    const lane = await openLane(before);
    const events = await before.sendMany(10);
    await before.stop();

    const gateway = await startGateway({ database: before.database, clock: before.clock });
    await waitForDispatch(gateway);

    expect((await gateway.get(lane.path)).health.breaker).toBe("open");
    expect(lane.receiver.arrivals).toHaveLength(3);
    for (const event of events) {
      const waiting = { attemptCount: 0, waitingFor: { kind: "breaker" } };
      expect(await gateway.delivery(event)).toMatchObject(waiting);
    }
  });

  test("waits twice as long after each failed probe, up to maxCooldown", async () => {
    const gateway = await startGateway();
    const lane = await openLane(gateway);
    const [event] = await gateway.sendMany(10);

    for (const [probes, minutes] of [1, 2, 3, 3].entries()) {
      const opening = await eventually(async () => (await openings(lane))[probes]);
      const { waitingFor } = await gateway.delivery(event);

      expect(Date.parse(waitingFor.until) - Date.parse(opening.at)).toBe(minutes * 60_000);
      expect(lane.receiver.arrivals).toHaveLength(3 + probes);
      gateway.clock.advance(`${minutes}m`);
    }
  });

  test("lets deliveries expire, tried or not", async () => {
    const gateway = await startGateway();
    const lane = await openLane(gateway, { breaker: { cooldown: "2h" }, retry: { maxAge: "1h" } });
    const untried = await gateway.send();
    await waitForDispatch(gateway);

    gateway.clock.advance("61m");

    expect(await gateway.finished(untried)).toMatchObject({ reason: "expired", attemptCount: 0 });
    expect(await gateway.finished(lane.failed[0])).toMatchObject({ reason: "expired" });
    expect(lane.receiver.arrivals).toHaveLength(3);
  });

  test("disables the destination after disableAfter, and its backlog dies", async () => {
    const gateway = await startGateway();
    const lane = await openLane(gateway, { breaker: { cooldown: "2h", disableAfter: "1h" } });
    const untried = await gateway.send();

    gateway.clock.advance("1h");

    expect(await gateway.finished(untried)).toMatchObject({ reason: "disabled", attemptCount: 0 });
    expect((await gateway.get(lane.path)).status).toBe("disabled");
  });

  test.each([
    ["resuming", (gateway, path) => gateway.post(`${path}/resume`, {})],
    ["turning it off", (gateway, path) => gateway.patch(path, { breaker: false })],
  ])("is reset by %s", async (_how, reset) => {
    const gateway = await startGateway();
    const lane = await openLane(gateway, { breaker: { cooldown: "2h" } });
    const untried = await gateway.send();
    lane.receiver.script = [200];

    expect((await reset(gateway, lane.path)).health.breaker).toBe("closed");
    expect(await gateway.finished(untried)).toMatchObject({ status: "succeeded" });
  });
});

describe("probes", () => {
  test.each([1, 3])("number only %i with a large backlog and three workers", async (probes) => {
    const workers = await startWorkers(3);
    const [gateway] = workers;
    const lane = await openLane(gateway, { breaker: { probes } });
    await gateway.sendMany(500);
    lane.receiver.script = [HANG];

    gateway.clock.advance("1m");
    const arrivals = await lane.receiver.received(3 + probes);
    await waitForDispatch(...workers);
    expect((await lane.health()).breaker).toBe("half-open");

    for (const probe of arrivals.slice(3)) probe.answer(500);
    await lane.breakerIs("open");
    await waitForDispatch(...workers);
    expect(arrivals).toHaveLength(3 + probes);
  });

  test("are the newest deliveries never tried, and then the oldest due", async () => {
    const gateway = await startGateway();
    const breaker = { failures: 1, cooldown: "1h" };
    const lane = await addLane(gateway, [500], { breaker, retry: { ...SLOW, factor: 1 } });
    await gateway.attempted(await gateway.send('"failed"'));
    await gateway.send('"older"');
    await gateway.send('"newer"');

    for (const count of [2, 3, 4]) {
      gateway.clock.advance("1h");
      await eventually(async () => (await openings(lane)).length === count);
    }

    expect(lane.texts()).toEqual(['"failed"', '"newer"', '"older"', '"failed"']);
  });

  test("that fail for their payload are replaced without reopening", async () => {
    const gateway = await startGateway();
    const lane = await addLane(gateway, [500, 200, 500], { breaker: BREAKER, retry: SLOW });
    await gateway.attempted(await gateway.send('"poison"'));
    await gateway.finished(await gateway.send());
    await gateway.sendMany(3);
    await lane.breakerIs("open");
    lane.receiver.script = ({ text }) => (text === '"poison"' ? 500 : 200);

    gateway.clock.advance("10m");
    await lane.breakerIs("closed");

    expect(lane.texts()[5]).toBe('"poison"');
    expect(await openings(lane)).toHaveLength(1);
  });
});

describe("closing", () => {
  test("makes due the deliveries that were backing off from the outage", async () => {
    const gateway = await startGateway();
    const lane = await openLane(gateway);
    await gateway.send();
    lane.receiver.script = [200];

    gateway.clock.advance("1m");

    for (const event of lane.failed) {
      expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 2 });
    }
  });

  test("starts slowly: four requests at once, and ten a second", async () => {
    const gateway = await startGateway();
    const lane = await openLane(gateway);
    await gateway.sendMany(50);
    lane.receiver.script = (_arrival, index) => (index === 3 ? 200 : HANG);

    gateway.clock.advance("1m");
    const arrivals = await lane.receiver.received(8);
    gateway.clock.advance("5s");
    await waitForDispatch(gateway);

    expect(arrivals).toHaveLength(8);
    // The probe's arrival precedes all four starts, which are at least 260 ms from first to last.
    expect(arrivals[7].at - arrivals[3].at).toBeGreaterThan(250);
  });

  test("ends a story that is logged and listed", async () => {
    const gateway = await startGateway();
    const lane = await openLane(gateway);
    lane.receiver.script = [200];
    gateway.clock.advance("10m");
    await gateway.drained();

    const story = ["breaker-opened", "breaker-half-opened", "breaker-closed"];
    const listed = await lane.transitions();
    const logged = gateway.logs.filter((line) => line.transition);

    expect(listed.map(({ type }) => type)).toEqual(story);
    expect(listed[0].message).toBe("3 requests in a row failed. The next probe goes in 1m.");
    expect(logged).toMatchObject(
      story.map((transition) => ({ transition, destinationId: lane.id })),
    );
  });
});
