import { expect, onTestFinished, test } from "vitest";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { configure } from "../../src/gateway/options.ts";
import { eventually } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";

const COUNT = 450;
const CANCEL = { kind: "cancel", filter: { status: "pending" }, dryRun: false };
const PURGE = {
  kind: "purge",
  filter: { tenant: "default" },
  includeUndelivered: true,
  dryRun: false,
};

/** A gateway that has no worker, and `COUNT` pending deliveries. */
async function withBacklog() {
  const gateway = await startGateway({ role: "api" });
  await gateway.addDestination({ url: "http://127.0.0.1:9/hooks" });
  await gateway.sendMany(COUNT, () => ({ body: "{}" }));
  return gateway;
}

/** Stops the gateway, and gives a store on which the test takes each step itself. */
async function takeOver({ database, clock, stop }) {
  await stop();
  const store = await openConfiguredStore(configure({ database }), { clock });
  onTestFinished(() => store.close());
  return store;
}

function ended(gateway, { id }) {
  return eventually(async () => {
    const job = await gateway.get(`/v1/jobs/${id}`);
    return job.status !== "running" && job;
  });
}

const backlogOf = async (gateway) => (await gateway.get("/v1/status")).backlog;

test.each([
  [CANCEL, { total: COUNT }],
  [PURGE, { events: COUNT, deliveries: COUNT, bytes: 2 * COUNT, kept: 0 }],
])("a $kind job counts in a dry run, and otherwise acts", async (input, result) => {
  const gateway = await withBacklog();

  const dryRun = await gateway.post("/v1/jobs", { ...input, dryRun: true });
  expect(await ended(gateway, dryRun)).toMatchObject({ status: "done", result });
  expect(await backlogOf(gateway)).toBe(COUNT);

  const { status, body: job } = await gateway.request("POST", "/v1/jobs", input);
  expect(status).toBe(202);
  expect(await ended(gateway, job)).toMatchObject({ ...input, status: "done", result });
  expect(await backlogOf(gateway)).toBe(0);
  expect((await gateway.get("/v1/jobs")).data).toMatchObject([{ id: job.id }, { id: dryRun.id }]);
});

test("a job goes on after a kill, counts each batch once, and spares later events", async () => {
  const first = await withBacklog();
  const { database, clock } = first;
  const store = await takeOver(first);
  const job = await store.createJob(PURGE, null);
  const step = await store.planJobStep(job.id);
  await Promise.all([store.runJobStep(step), store.runJobStep(step)]);
  expect(await store.getJob(job.id)).toMatchObject({ status: "running", result: { events: 200 } });

  clock.advance("1s");
  const [gateway] = await Promise.all(
    [1, 2].map(() => startGateway({ database, clock, role: "api" })),
  );
  await gateway.send();

  expect(await ended(gateway, job)).toMatchObject({ status: "done", result: { events: COUNT } });
  expect(await backlogOf(gateway)).toBe(1);
});

test("a cancelled job takes no further step", async () => {
  const store = await takeOver(await withBacklog());
  const { id } = await store.createJob(CANCEL, null);
  await store.runJobStep(await store.planJobStep(id));
  const next = await store.planJobStep(id);

  await store.cancelJob(id);
  await store.runJobStep(next);

  expect(await store.getJob(id)).toMatchObject({ status: "cancelled", result: { total: 200 } });
  expect((await store.readStatus()).backlog).toBe(COUNT - 200);
  await expect(store.cancelJob(id)).rejects.toThrow("is already cancelled");
});

test("a failing job says why, and does not hold up the next", async () => {
  const first = await withBacklog();
  const { database, clock } = first;
  const store = await takeOver(first);
  const failing = await store.createJob(PURGE, null);
  const query = await connectTo(database);
  await query(`update reknock.bulk_jobs set input = '{"kind":"cancel"}'`);

  const gateway = await startGateway({ database, clock, role: "api" });
  const next = await gateway.post("/v1/jobs", CANCEL);

  expect(await ended(gateway, next)).toMatchObject({ status: "done", error: null });
  expect(await store.getJob(failing.id)).toMatchObject({
    status: "running",
    error: expect.any(String),
  });
});

test.each([
  [{ filter: {} }, "kind must be purge or cancel."],
  [{ kind: "purge", filter: {} }, "filter must not be empty"],
  [{ kind: "cancel", filter: {}, dry: true }, 'Unknown field "dry"'],
])("the job %j is refused with its cause", async (input, detail) => {
  const gateway = await startGateway({ role: "api" });

  const { body } = await gateway.request("POST", "/v1/jobs", input);

  expect(body).toMatchObject({ status: 400, detail: expect.stringContaining(detail) });
});
