import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../../support/client.js";
import { connectTo } from "../../support/databases.js";
import { startGateway, startProcess } from "../../support/gateway.js";
import { hasPrlimit } from "../../support/programs.js";
import { useNewThreads } from "../../support/reused-threads.js";

const MEGABYTE = 1024 * 1024;

const statusOf = async (gateway, path) => (await gateway.request("GET", path)).status;

const sendBytes = (gateway, bytes) =>
  gateway.request("POST", "/v1/events?type=a", randomBytes(bytes), {
    "content-type": "application/octet-stream",
  });

function limitFileSize({ program }, bytes) {
  execFileSync("prlimit", ["--pid", String(program.child.pid), `--fsize=${bytes}:`]);
}

test.runIf(hasPrlimit)(
  "/readyz is red while the files cannot be written, with no send",
  async () => {
    const gateway = await startProcess({ flags: ["--role", "api"] });

    limitFileSize(gateway, 1);
    expect(await statusOf(gateway, "/readyz")).toBe(503);
    expect(await statusOf(gateway, "/healthz")).toBe(200);

    limitFileSize(gateway, "unlimited");
    expect(await statusOf(gateway, "/readyz")).toBe(200);
  },
);

test.runIf(hasPrlimit)("/readyz is red while small writes fit and events do not", async () => {
  const gateway = await startProcess({ flags: ["--role", "api"] });
  expect(await statusOf(gateway, "/readyz")).toBe(200);

  limitFileSize(gateway, statSync(`${gateway.database}-wal`).size + 100_000);
  expect((await sendBytes(gateway, 150_000)).status).toBe(503);
  expect(await statusOf(gateway, "/readyz")).toBe(503);
  expect(await statusOf(gateway, "/readyz")).toBe(503);

  limitFileSize(gateway, "unlimited");
  expect(await statusOf(gateway, "/readyz")).toBe(200);
  expect((await sendBytes(gateway, 150_000)).status).toBe(202);
});

test("below --min-free-disk a process that accepts events is not ready, and a worker is", async () => {
  const all = await startGateway({ minFreeDisk: "1000TB" });
  const worker = await startGateway({ minFreeDisk: "1000TB", role: "worker" });

  expect((await all.request("GET", "/readyz")).body.code).toBe("store_full");
  expect((await all.request("GET", "/metrics")).bytes.toString()).toContain("\nreknock_ready 0");
  expect(await statusOf(worker, "/readyz")).toBe(200);
});

test.each([
  ["writes", 0],
  ["reads", 1],
  ["lookups", 2],
])("/healthz is red once the thread for %s has died, and closing still works", async (_, index) => {
  useNewThreads();
  const threads = [];
  const note = (thread) => threads.push(thread);
  process.on("worker", note);
  onTestFinished(() => process.off("worker", note));
  const gateway = await startGateway({ role: "api" });
  await gateway.runtime.authenticator.identifyKey("unknown");

  await threads[index].terminate();

  for (const path of ["/healthz", "/readyz"]) {
    const { status, body } = await gateway.request("GET", path);
    expect([status, body.detail]).toEqual([503, expect.stringContaining("thread has ended")]);
  }
  expect(gateway.logs).toMatchObject([
    { level: "error", message: expect.stringContaining("ended") },
  ]);
  await gateway.stop();
  expect(threads.map(({ threadId }) => threadId)).toEqual([-1, -1, -1]);
});

test("a reader that makes the write-ahead log grow is warned of, until it finishes", async () => {
  const gateway = await startGateway({ role: "api" });
  const query = await connectTo(gateway.database);
  await query("begin");
  await query("select count(*) from reknock.events");

  for (let count = 0; count < 7; count += 1) await sendBytes(gateway, 10 * MEGABYTE);
  const warning = await eventually(() => gateway.logs[0]);
  expect(warning.message).toMatch(/grown to [\d.]+MB.* free.*Let that reader finish/);

  await query("commit");
  await eventually(() => gateway.logs[1]);
  await gateway.send();
  expect(gateway.logs.map(({ level }) => level)).toEqual(["warn", "info"]);
  expect(statSync(warning.file).size).toBeLessThanOrEqual(64 * MEGABYTE);
});
