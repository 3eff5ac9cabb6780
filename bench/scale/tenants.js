import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import { startCountingReceiver } from "../speed/workload.js";
import { atMost, formatMs, printChecks, withDetail } from "../support/checks.js";
import { ENGINES, newDatabase } from "../support/database.js";
import { timedDestination } from "../support/delays.js";
import { startGateway } from "../support/gateway.js";
import { writeHistory } from "../support/history.js";
import { processSeconds } from "../support/machine.js";
import { formatCount, formatShare } from "../support/report.js";
import { runBenchmark } from "../support/scope.js";
import { percentile } from "../support/statistics.js";
import { sendBacklog } from "../support/traffic.js";
import { timePaths } from "./api-timings.js";

const TENANTS = 100_000;
const LIVE_MS = 10_000;
const IDLE_MS = 10_000;

const { engine, deliveries } = new Command("node bench/scale/tenants.js")
  .description("Times lists of 100,000 tenants, and watches live deliveries during an erasure.")
  .addOption(new Option("--engine <name>", "the database").choices(ENGINES).default("sqlite"))
  .option("--deliveries <count>", "of the tenant that is erased", Number, 1_000_000)
  .parse()
  .opts();

await runBenchmark(60 * 60_000, async (scope) => {
  const checks = [...(await scope.within(600_000, manyTenants)), await erasure(scope)];
  printChecks(`Engine: ${engine}.`, checks);
});

async function manyTenants(scope) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  await gateway.send();
  const withOne = await idleShareOf(gateway);
  await sendBacklog(gateway, TENANTS, (index) => ({ tenant: `customer-${index}` }));

  const searches = [
    "",
    "search=customer",
    "search=customer-17",
    "search=customer-0",
    "search=nobody",
  ];
  const [slowest] = await timePaths(
    gateway,
    searches.map((query) => `/v1/tenants?${query}`),
  );
  const idle = atMost("Idle share of a core", 2 * withOne, await idleShareOf(gateway), formatShare);
  return [
    withDetail(
      atMost("The slowest list of 100,000 tenants", 100, slowest.ms, formatMs),
      slowest.path,
    ),
    withDetail(idle, `${formatShare(withOne)} with one tenant`),
  ];
}

async function idleShareOf({ program }) {
  await sleep(IDLE_MS / 2);
  const before = processSeconds(program.child.pid);
  await sleep(IDLE_MS);
  return ((processSeconds(program.child.pid) - before) * 1000) / IDLE_MS;
}

async function erasure(scope) {
  const database = await newDatabase(scope, engine);
  const first = await startGateway(scope, database);
  const destination = await first.addDestination(await startCountingReceiver(scope), {
    tenant: "leaving",
  });
  await first.program.stop("SIGTERM");
  await writeHistory(database, deliveries, () => ({ destination }));

  const gateway = await startGateway(scope, database);
  const live = await timedDestination(scope, gateway, "live");
  await live.measure(LIVE_MS);
  const aloneMs = percentile(await live.measure(2 * LIVE_MS), 0.99);

  const startedAt = performance.now();
  await gateway.delete("/v1/tenants/leaving");
  const delays = [];
  while ((await gateway.request("GET", "/v1/tenants/leaving")).status === 200) {
    delays.push(...(await live.measure(LIVE_MS / 2)));
  }

  const seconds = Math.round((performance.now() - startedAt) / 1000);
  return withDetail(
    atMost("Live p99 during an erasure", 2 * aloneMs, percentile(delays, 0.99), formatMs),
    `${formatMs(aloneMs)} alone; ${formatCount(deliveries)} deliveries in ${seconds} s`,
  );
}
