import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { addPager } from "../support/alerts.js";
import { addDeadLetters, ended } from "../support/dead-letters.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, startWorkers } from "../support/lanes.js";

const TOUCHY = { retry: SLOW, breaker: { failures: 1, cooldown: "1h", maxCooldown: "1h" } };

/** Resolves once all that has happened so far has been told, if it is due to be. */
async function catchUp(gateway, pager) {
  await pager.heard(await addDeadLetters(gateway, crypto.randomUUID(), 1), 1);
  await gateway.drained();
}

test("an alert destination hears of each kind of trouble, in every tenant, under its signature", async () => {
  const gateway = await startGateway();
  const pager = await addPager(gateway);
  const bystander = await addLane(gateway, [200], {
    tenant: "acme",
    eventTypes: ["destination.*"],
  });
  const down = await addLane(gateway, [500, 200], {
    tenant: "acme",
    description: "Shop",
    ...TOUCHY,
  });
  const gone = await addLane(gateway, [410], { tenant: "globex" });

  await gateway.send("{}", { tenant: "acme" });
  await gateway.send("{}", { tenant: "globex" });
  await down.breakerIs("open");
  await gateway.post(`${down.path}/retry`);
  await pager.heard(gone, 2);
  const replay = await ended(gateway, await gateway.post("/v1/replays", { filter: {} }));

  const shop = { destinationId: down.id, tenant: "acme", description: "Shop" };
  expect(await pager.heard(down, 2)).toMatchObject([
    { type: "destination.breaker-opened", data: { ...shop, count: 1 } },
    { type: "destination.breaker-closed", data: shop },
  ]);
  expect(pager.about(gone).sort((a, b) => a.type.localeCompare(b.type))).toMatchObject([
    { type: "destination.dead-letters", data: { tenant: "globex", counts: { gone: 1 } } },
    { type: "destination.disabled", data: { tenant: "globex" } },
  ]);
  expect(await pager.heard(replay, 1)).toMatchObject([{ type: "replay.finished", data: replay }]);
  expect(bystander.texts()).toEqual([]);
  for (const { summary, data } of pager.all()) {
    expect(summary).toMatch(/^[A-Z][^.]+\.$/);
    expect(data.summary).toBe(summary);
  }

  const [{ text, headers }] = pager.receiver.arrivals;
  const { secret } = await gateway.get(`${pager.path}/secret`);
  expect(new Webhook(secret).verify(text, headers).type).toBe(headers["reknock-event-type"]);
  expect((await gateway.get("/v1/events?source=system")).data).toHaveLength(5);
});

test("two workers fold a flood of dead letters and a flapping breaker into a few alerts", async () => {
  const [gateway] = await startWorkers(2);
  const eventTypes = ["dead-letters", "breaker-opened", "breaker-closed"];
  const pager = await addPager(gateway, {
    eventTypes: eventTypes.map((type) => `destination.${type}`),
  });
  const flooded = await addDeadLetters(gateway, "flooded", 1);
  await pager.heard(flooded, 1);
  flooded.receiver.script = [400];
  await gateway.sendMany(120, () => ({ tenant: "flooded" }));

  const flapping = await addLane(gateway, (_, index) => (index % 2 ? 200 : 500), TOUCHY);
  for (let flaps = 0; flaps < 3; flaps += 1) {
    const event = await gateway.send();
    await flapping.breakerIs("open");
    await gateway.post(`${flapping.path}/retry`);
    await gateway.finished(event);
    await pager.heard(flapping, 2);
  }
  await catchUp(gateway, pager);
  expect([pager.about(flooded).length, pager.about(flapping).length]).toEqual([1, 2]);

  gateway.clock.advance("1m");
  await catchUp(gateway, pager);

  expect(pager.about(flooded).map(({ data }) => data.counts.rejected)).toEqual([1, 120]);
  expect(pager.about(flapping).slice(2)).toMatchObject([
    { type: "destination.breaker-opened", data: { count: 2 } },
    { type: "destination.breaker-closed" },
  ]);
});

test("a failing alert destination raises no alert about itself", async () => {
  const gateway = await startGateway();
  const pager = await addPager(gateway);
  const broken = await addLane(gateway, [410], { sources: ["system"] });

  await catchUp(gateway, pager);
  await catchUp(gateway, pager);

  expect((await gateway.get(broken.path)).status).toBe("disabled");
  expect(pager.about(broken)).toEqual([]);
  expect((await gateway.get("/v1/events?source=system")).data).toHaveLength(2);
});
