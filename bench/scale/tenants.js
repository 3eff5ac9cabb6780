import { setTimeout as sleep } from "node:timers/promises";
import { Argument, Command, Option } from "commander";
import { startCountingReceiver } from "../speed/workload.js";
import { atMost, formatMs, printChecks, withDetail } from "../support/checks.js";
import { ENGINES, newDatabase } from "../support/database.js";
import { checkNotDelayed, timedDestination } from "../support/delays.js";
import { startGateway } from "../support/gateway.js";
import { writeHistory } from "../support/history.js";
import { processSeconds } from "../support/machine.js";
import { startReceiver } from "../support/receiver.js";
import { formatCount, formatShare } from "../support/report.js";
import { runBenchmark } from "../support/scope.js";
import { percentile } from "../support/statistics.js";
import { sendBacklog, sendSteadily } from "../support/traffic.js";
import { timePaths } from "./api-timings.js";

const TENANTS = 100_000;
const LIVE_MS = 10_000;
const IDLE_MS = 10_000;
const EVENT_LIMIT = 100;
const OFFERED_PER_SECOND = 500;

const PARTS = { many: manyTenants, limits: tenantAtItsLimits, erasure };

const command = new Command("node bench/scale/tenants.js")
  .description("Times lists of 100,000 tenants, and live deliveries beside a limit or an erasure.")
  .addArgument(new Argument("[parts...]", "all, if none is named").choices(Object.keys(PARTS)))
  .addOption(new Option("--engine <name>", "the database").choices(ENGINES).default("sqlite"))
  .option("--deliveries <count>", "of the tenant that is erased", Number, 1_000_000)
  .parse();
const { engine, deliveries } = command.opts();

await runBenchmark(60 * 60_000, async (scope) => {
  const checks = [];
  for (const name of command.args.length > 0 ? command.args : Object.keys(PARTS)) {
    checks.push(...[await scope.within(40 * 60_000, PARTS[name])].flat());
  }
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

/** One tenant sends five times its rate, to receivers too slow for its `concurrency`. */
async function tenantAtItsLimits(scope) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const limits = { eventsPerSecond: EVENT_LIMIT, concurrency: 5 };
  await gateway.put("/v1/tenants/busy", { limits });
  const slow = await startReceiver(scope, () => ({ status: 200, afterMs: 200 }));
  await gateway.addDestination(slow, { tenant: "busy" });

  const live = await timedDestination(scope, gateway, "live");
  await live.measure(LIVE_MS);
  const alone = await live.measure(2 * LIVE_MS);

  let refused = 0;
  const isOver = (tick) => tick >= (OFFERED_PER_SECOND * 2 * LIVE_MS) / 1000;
  const flood = sendSteadily(scope, { perSecond: OFFERED_PER_SECOND, isOver }, async () => {
    const path = "/v1/events?type=thing.happened&tenant=busy";
    if ((await gateway.request("POST", path, "{}")).status === 429) refused += 1;
  });
  const [beside] = await Promise.all([live.measure(2 * LIVE_MS), flood]);
  return withDetail(
    checkNotDelayed("Live p99 beside a tenant at its limits", beside, alone),
    `${formatCount(refused)} of its sends refused`,
  );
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
