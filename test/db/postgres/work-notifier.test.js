import { expect, onTestFinished, test } from "vitest";
import { startRuntime } from "../../../src/gateway/gateway.ts";
import { configure } from "../../../src/gateway/options.ts";
import { eventually } from "../../support/client.js";
import { connectTo } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";

const LISTENERS = `
  select pid from pg_stat_activity
  where datname = current_database() and state = 'idle' and query like 'listen %'`;

test("a worker that never polls is woken by NOTIFY, also after losing its connection", async () => {
  const api = await startGateway({ role: "api" });
  await api.addDestination(await startReceiver(), { timeout: "10m" });
  const query = await connectTo(api.database);
  const listenerOtherThan = (gone) =>
    eventually(async () => (await query(LISTENERS)).find(({ pid }) => pid !== gone)?.pid);

  const configuration = configure({ database: api.database, allowNetwork: ["127.0.0.1"] });
  const worker = await startRuntime(configuration, { pollIntervalMs: 3_600_000 });
  onTestFinished(() => worker.close());

  const first = await listenerOtherThan(null);
  expect((await api.finished(await api.send())).status).toBe("succeeded");

  await query("select pg_terminate_backend($1)", [first]);
  await listenerOtherThan(first);
  expect((await api.finished(await api.send())).status).toBe("succeeded");
});
