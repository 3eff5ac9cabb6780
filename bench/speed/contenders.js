import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../../test/support/ports.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startServer } from "./workload.js";

/**
 * The systems to compare. Each function starts one with an empty store, sending to `receiver`, and
 * returns the `{ url }` to post events to. The PostgreSQL queues run on `peerNode`, since they need
 * 22.18. `flags` are for Reknock.
 */
export const CONTENDERS = {
  "Relay, no storage": (scope, receiver) => startPeer(scope, "relay", receiver, ""),
  "Reknock, SQLite": async (scope, receiver, { flags }) =>
    startReknock(scope, await newDatabase(scope, "sqlite"), receiver, { flags }),
  "Reknock, PostgreSQL": async (scope, receiver, { flags }) =>
    startReknock(scope, await newDatabase(scope, "postgres"), receiver, { flags }),
  "BullMQ, appendfsync always": async (scope, receiver) =>
    startPeer(scope, "bullmq", receiver, await startRedis(scope, "always")),
  "BullMQ, appendfsync everysec": async (scope, receiver) =>
    startPeer(scope, "bullmq", receiver, await startRedis(scope, "everysec")),
  "pg-boss": async (scope, receiver, { peerNode }) =>
    startPeer(scope, "pg-boss", receiver, await newDatabase(scope, "postgres"), peerNode),
  "Graphile Worker": async (scope, receiver, { peerNode }) =>
    startPeer(scope, "graphile-worker", receiver, await newDatabase(scope, "postgres"), peerNode),
};

/** Starts Reknock with default settings and one destination for each tenant: t0, t1 and so on. */
export async function startReknock(
  scope,
  database,
  receiver,
  { tenants = 1, fields, flags, wrapper, bin } = {},
) {
  const gateway = await startGateway(scope, database, flags, wrapper, bin);
  let added = 0;

  async function keepAdding() {
    while (added < tenants)
      await gateway.addDestination(receiver, { tenant: `t${added++}`, ...fields });
  }
  await Promise.all([keepAdding(), keepAdding(), keepAdding(), keepAdding()]);
  return { ...gateway, receiver, tenants };
}

async function startPeer(scope, name, receiver, storeUrl, node) {
  const server = await startServer(scope, `peers/${name}.js`, [receiver.url, storeUrl], node);
  return { ...server, receiver };
}

async function startRedis(scope, appendfsync) {
  const dir = mkdtempSync(join(tmpdir(), "reknock-bench-"));
  const port = await freePort();
  const settings = { port, bind: "127.0.0.1", dir, save: "", appendonly: "yes", appendfsync };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);

  const redis = spawn("redis-server", flags);
  await once(redis, "spawn").catch(() => {
    throw new Error("Install redis-server (on Debian: apt-get install redis-server)");
  });
  scope.defer(async () => {
    redis.kill("SIGKILL");
    await once(redis, "close");
    rmSync(dir, { recursive: true, force: true });
  });

  for await (const text of redis.stdout.iterator({ destroyOnReturn: false })) {
    if (String(text).includes("Ready to accept")) break;
  }
  redis.stdout.resume();
  return `redis://127.0.0.1:${port}`;
}
