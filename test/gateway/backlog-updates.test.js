import { expect, onTestFinished, test } from "vitest";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { configure } from "../../src/gateway/options.ts";
import { eventually } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";

const BATCH = 500;
const COUNT = 1200;
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/**
 * A stopped gateway with `COUNT` deliveries that have each failed once and are due in ten minutes.
 * `store` runs single transactions, so what follows one is what a kill would leave.
 */
async function withRetries(fields = {}) {
  const gateway = await startGateway({ role: "api" });
  const { database, clock } = gateway;
  const lane = await addLane(gateway, [200], { retry: { ...SLOW, maxAge: "1h" }, ...fields });
  for (const count of [700, COUNT - 700]) await gateway.sendMany(count);
  await gateway.stop();

  const query = await connectTo(database);
  const now = clock();
  await query(`update reknock.delivery_queue set stage = 'retry', attempts = 1,
    leased_at = ${now}, last_wait_ms = ${10 * MINUTE_MS}, due_at = ${now + 10 * MINUTE_MS}`);

  const store = await openConfiguredStore(configure({ database, minFreeDisk: "0B" }), { clock });
  onTestFinished(() => store.close());
  const { laneId } = await store.findDestination(lane.id);

  const count = async (table, condition = "true") =>
    Number((await query(`select count(*) as n from reknock.${table} where ${condition}`))[0].n);
  return {
    ...lane,
    laneId,
    store,
    query,
    clock,
    count,
    countDue: () => count("delivery_queue", `due_at <= ${clock()}`),
    restart: (role) => startGateway({ database, clock, role }),
    finished: () => eventually(async () => (await count("backlog_updates")) === 0),
    async runStarts() {
      const rows = await query("select * from reknock.delivery_queue order by delivery_id");
      return rows.map((row) => Number(row.run_started_at));
    },
  };
}

test("retry-now changes one batch, and the next process to start does the rest", async () => {
  const lane = await withRetries();

  await lane.store.retryDestination(lane.id);
  expect(await lane.countDue()).toBe(BATCH);

  await lane.restart("api");
  await lane.finished();
  expect(await lane.countDue()).toBe(COUNT);
});

test("later batches keep a Retry-After, and a backoff that began after the request", async () => {
  const lane = await withRetries();
  const [{ delivery_id: asked }, { delivery_id: failedAgain }] = await lane.query(
    "select delivery_id from reknock.delivery_queue order by delivery_id desc limit 2",
  );
  const change = (id, columns) =>
    lane.query(`update reknock.delivery_queue set ${columns} where delivery_id = $1`, [id]);
  await change(asked, "not_before = due_at");

  await lane.store.retryDestination(lane.id);
  lane.clock.advance("1s");
  await change(failedAgain, `due_at = ${lane.clock() + 10 * MINUTE_MS}`);
  await lane.restart("api");
  await lane.finished();

  const waiting = await lane.query(
    `select delivery_id from reknock.delivery_queue where due_at > ${lane.clock()} order by 1 desc`,
  );
  expect(waiting).toEqual([{ delivery_id: asked }, { delivery_id: failedAgain }]);
});

test("when a breaker closes, the backoffs of several batches end", async () => {
  const lane = await withRetries({ breaker: { failures: 1, cooldown: "1m" } });
  const gateway = await lane.restart("all");
  lane.receiver.script = [500, 200];

  await gateway.send();
  await eventually(async () => (await gateway.get(lane.path)).health.breaker === "open");
  lane.clock.advance("2m");
  await gateway.send();

  const backingOff = () =>
    lane.count("delivery_queue", `stage = 'retry' and due_at > ${lane.clock()}`);
  await eventually(async () => (await backingOff()) === 0);
  expect((await gateway.get(lane.path)).health.breaker).toBe("closed");
});

test("two pauses are taken off the age of each retry once, one batch at a time", async () => {
  const lane = await withRetries();
  const before = await lane.runStarts();
  const shifts = async () => (await lane.runStarts()).map((at, index) => at - before[index]);

  for (const duration of ["2h", "3h"]) {
    await lane.store.pauseDestination(lane.id);
    lane.clock.advance(duration);
    await lane.store.resumeDestination(lane.id);
  }
  expect((await shifts()).filter((ms) => ms > 0)).toHaveLength(BATCH);

  await lane.restart("api");
  await lane.finished();
  const distinct = [...new Set(await shifts())];
  expect(distinct.map((ms) => Math.floor(ms / HOUR_MS))).toEqual([5]);
  expect(await lane.count("destination_lanes", "extra_age_ms <> 0")).toBe(0);
});

test("no retry expires while a pause is being taken off, and they do afterwards", async () => {
  const lane = await withRetries();
  await lane.store.pauseDestination(lane.id);
  lane.clock.advance("2h");
  await lane.store.resumeDestination(lane.id);

  expect(await lane.store.sweepLane(lane.laneId)).toMatchObject({ finished: 0 });

  while (await lane.count("backlog_updates")) await lane.store.continueBacklogUpdate(lane.laneId);
  expect(await lane.store.sweepLane(lane.laneId)).toMatchObject({ finished: 0 });
  lane.clock.advance("61m");
  expect((await lane.store.sweepLane(lane.laneId)).finished).toBeGreaterThan(0);
});

test("a retry that is in flight when its batch comes has the pause taken off too", async () => {
  const lane = await withRetries();
  const before = await lane.runStarts();
  await lane.store.pauseDestination(lane.id);
  lane.clock.advance("2h");
  await lane.store.resumeDestination(lane.id);

  await lane.query(`update reknock.delivery_queue set stage = 'leased' where delivery_id in
    (select min(delivery_id) from reknock.delivery_queue union
     select max(delivery_id) from reknock.delivery_queue)`);
  while (await lane.count("backlog_updates")) await lane.store.continueBacklogUpdate(lane.laneId);

  const shifts = new Set((await lane.runStarts()).map((at, index) => at - before[index]));
  expect([...shifts].map((ms) => Math.floor(ms / HOUR_MS))).toEqual([2]);
});
