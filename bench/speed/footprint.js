import { setTimeout as sleep } from "node:timers/promises";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { processSeconds } from "../support/machine.js";
import { residentMegabytes } from "../support/memory.js";
import { formatCount, formatShare } from "../support/report.js";
import { sendBacklog } from "../support/traffic.js";
import { startReknock } from "./contenders.js";
import { measureRate, post, startCountingReceiver } from "./workload.js";

const FULL_RATE_EVENTS = 50_000;
const LARGE_PAYLOAD = Buffer.from(`"${"x".repeat(25 * 1024 * 1024 - 2)}"`);
const IDLE_MS = 15_000;

const peakMemoryOf = ({ program }) => `${formatCount(residentMegabytes(program.child.pid))} MB`;

export async function atFullRate(scope, engine) {
  const database = await newDatabase(scope, engine);
  const gateway = await startReknock(scope, database, await startCountingReceiver(scope));
  await measureRate(gateway, FULL_RATE_EVENTS);
  return { "Peak memory at full rate": peakMemoryOf(gateway) };
}

export async function withBacklog(scope, engine) {
  const receiver = await startCountingReceiver(scope);
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const { id } = await gateway.addDestination(receiver);
  await gateway.post(`/v1/destinations/${id}/pause`);

  const peaks = [];
  for (const count of [100_000, 400_000, 500_000]) {
    await sendBacklog(gateway, count);
    peaks.push(peakMemoryOf(gateway));
  }
  return { "Peak memory with 100,000 waiting, 500,000 and 1M": peaks.join(", ") };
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
  const before = processSeconds(pid);
  await sleep(IDLE_MS);
  const share = formatShare(((processSeconds(pid) - before) * 1000) / IDLE_MS);
  return {
    "10,000 destinations: start, idle share of a core": `${formatCount(startMs)} ms, ${share}`,
  };
}
