import { expect, onTestFinished, test, vi } from "vitest";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { configure } from "../../src/gateway/options.ts";
import { loggerFrom } from "../../src/model/logger.ts";
import { eventually } from "../support/client.js";
import { connectTo, insertInOutbox, newDatabase } from "../support/databases.js";
import { QUICK, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";

function fail() {
  throw new Error("broken on purpose");
}

test.each([
  ["throws", fail],
  ["rejects", async () => fail()],
])("a logger that %s changes no result, and is reported once", async (_name, log) => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const gateway = await startGateway({ logger: { debug: log, info: log, warn: log, error: log } });
  const lane = await addLane(gateway, [500, 200], { retry: QUICK });

  await gateway.post(`${lane.path}/pause`);
  const event = await gateway.send();
  await gateway.post(`${lane.path}/resume`);

  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 2 });
  expect(await gateway.get("/readyz")).toEqual({ status: "ok" });
  expect(warn.mock.calls).toEqual([["Reknock's logger failed: broken on purpose"]]);
});

test("a listener that throws is logged, and neither the caller nor other listeners notice", async () => {
  const levels = [];
  const logger = loggerFrom((level) => levels.push(level));
  const store = await openConfiguredStore(configure({ database: await newDatabase(), logger }), {});
  onTestFinished(() => store.close());
  const later = vi.fn();
  store.onCommit(fail);
  store.onCommit(later);

  const key = await store.createKey(
    { hash: "hash", hint: "hint", name: null, scope: "read", tenant: null },
    null,
  );

  expect((await store.listKeys({ limit: 10 })).data).toEqual([key]);
  expect(later).toHaveBeenCalledOnce();
  expect(levels).toEqual(["error"]);
});

test("many retries and dead letters make a few lines, and a summary that counts the rest", async () => {
  const gateway = await startGateway();
  const retry = { ...QUICK, maxAttempts: 2 };
  const lane = await addLane(gateway, [500], { retry, breaker: false });

  await gateway.sendMany(50);
  await gateway.drained();
  await gateway.stop();

  const summary = { count: 30, destinations: 1, most: { [lane.id]: 30 } };
  for (const level of ["info", "warn"]) {
    const lines = gateway.logs.filter((line) => line.level === level);
    expect(lines).toMatchObject([...Array(20).fill({ destinationId: lane.id }), summary]);
  }
  expect(gateway.logs.filter(({ level }) => level === "debug")).toHaveLength(60);
});

test("many bad outbox rows make a few lines too", async () => {
  const gateway = await startGateway();
  const query = await connectTo(gateway.database);

  await query("begin");
  for (let count = 0; count < 25; count += 1) await insertInOutbox(query, { type: "" });
  await query("commit");
  await eventually(() => gateway.logs.length === 25);
  await gateway.stop();

  const warnings = gateway.logs.filter(({ level }) => level === "warn");
  expect(warnings).toHaveLength(21);
  expect(warnings.at(-1).message).toMatch(/^An outbox row was set aside: 5 more/);
});
