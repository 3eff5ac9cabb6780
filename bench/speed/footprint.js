import { readFileSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { residentMegabytes } from "../support/memory.js";
import { formatCount, formatShare } from "../support/report.js";
import { sendBacklog } from "../support/traffic.js";
import { startReknock } from "./contenders.js";
import { measureRate, post, startCountingReceiver } from "./workload.js";

const FULL_RATE_EVENTS = 50_000;
const LARGE_PAYLOAD = Buffer.from(`"${"x".repeat(25 * 1024 * 1024 - 2)}"`);
const IDLE_MS = 15_000;

const peakMemoryOf = ({ program }) => `${formatCount(residentMegabytes(program.child.pid))} MB`;

/** Measures peak memory, and disk space for each event, at the maximum event rate. */
export async function atFullRate(scope, engine) {
  const database = await newDatabase(scope, engine);
  const gateway = await startReknock(scope, database, await startCountingReceiver(scope));
  await measureRate(gateway, FULL_RATE_EVENTS);
  const peak = peakMemoryOf(gateway);

  await gateway.program.stop("SIGTERM");
  const bytes = (await sizeOf(database)) / FULL_RATE_EVENTS;
  return { "Peak memory at full rate": peak, "Disk for each event": `${formatCount(bytes)} bytes` };
}

export async function withBacklog(scope, engine) {
  const receiver = await startCountingReceiver(scope);
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const { id } = await gateway.addDestination(receiver);
  await gateway.post(`/v1/destinations/${id}/pause`);

  await sendBacklog(gateway, 100_000);
  const early = peakMemoryOf(gateway);
  await sendBacklog(gateway, 900_000);
  return { "Peak memory with 100,000 waiting, and 1M": `${early}, ${peakMemoryOf(gateway)}` };
}

export async function withLargePayloads(scope, engine) {
  const peaks = [];
  for (const count of [16, 64]) {
    await scope.within(300_000, async (childScope) => {
      const receiver = await startCountingReceiver(childScope);
      const gateway = await startReknock(
        childScope,
        await newDatabase(childScope, engine),
        receiver,
      );
      await Promise.all([post(gateway.url, count, 1, [LARGE_PAYLOAD]), receiver.reached(count)]);
      peaks.push(peakMemoryOf(gateway));
    });
  }
  return { "Peak memory with 16 payloads of 25 MB at once, and 64": peaks.join(", ") };
}

export async function idle(scope, engine) {
  const database = await newDatabase(scope, engine);
  const receiver = await startCountingReceiver(scope);
  await (await startReknock(scope, database, receiver, { tenants: 10_000 })).program.stop(
    "SIGTERM",
  );

  const startedAt = performance.now();
  const { pid } = (await startGateway(scope, database)).program.child;
  const startMs = performance.now() - startedAt;

  await sleep(IDLE_MS);
  const before = cpuMs(pid);
  await sleep(IDLE_MS);
  const share = formatShare((cpuMs(pid) - before) / IDLE_MS);
  return {
    "10,000 destinations: start, idle share of a core": `${formatCount(startMs)} ms, ${share}`,
  };
}

/** Linux counts a process's user and system time in hundredths of a second. */
function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

export async function sizeOf(database, table = "%") {
  if (!database.startsWith("postgres")) return statSync(database).size;

  const client = new pg.Client(database);
  await client.connect();
  const query = `select sum(pg_total_relation_size(relid)) as bytes
    from pg_stat_user_tables where relname like $1`;
  const { rows } = await client.query(query, [table]).finally(() => client.end());
  return Number(rows[0].bytes);
}
