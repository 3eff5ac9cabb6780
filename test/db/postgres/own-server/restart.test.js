import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../../../support/client.js";
import { QUICK, startProcess } from "../../../support/gateway.js";
import { startCluster } from "../../../support/postgres-cluster.js";
import { HANG, startReceiver } from "../../../support/receiver.js";

test("when the database crashes there is 503 and no exit, and then all resumes with no loss", async () => {
  // Left to itself, a server set like this would lose its last ten seconds of commits.
  const cluster = await startCluster({ synchronous_commit: "off", wal_writer_delay: "10s" });
  onTestFinished(() => cluster.destroy());
  const gateway = await startProcess({ database: cluster.url });
  const receiver = await startReceiver([HANG, 200]);
  await gateway.addDestination(receiver, {
    timeout: "10m",
    retry: QUICK,
    limits: { concurrency: 1 },
  });
  await gateway.send();
  const [inFlight] = await receiver.received();
  await gateway.sendMany(5);

  await cluster.crash();
  inFlight.answer(200);

  const { status, headers, body } = await gateway.request("POST", "/v1/events?type=a", "{}");
  expect([status, body.code, headers.get("retry-after")]).toEqual([503, "store_unavailable", "1"]);
  expect((await gateway.request("GET", "/v1/deliveries")).status).toBe(503);
  expect((await gateway.request("GET", "/readyz")).status).toBe(503);
  expect((await gateway.request("GET", "/healthz")).status).toBe(200);

  await cluster.start();
  await eventually(async () => (await gateway.request("GET", "/readyz")).status === 200);
  await gateway.send();
  await gateway.drained();

  expect(await gateway.deliveries()).toMatchObject(
    Array(7).fill({ status: "succeeded", attemptCount: 1 }),
  );
  expect(receiver.arrivals).toHaveLength(7);
});
