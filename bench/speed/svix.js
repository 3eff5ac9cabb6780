import { randomUUID } from "node:crypto";
import { Command, Option } from "commander";
import { atLeast, printChecks, withDetail } from "../support/checks.js";
import { ENGINES, newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { formatCount } from "../support/report.js";
import { runBenchmark } from "../support/scope.js";
import { percentile } from "../support/statistics.js";
import { ORDERS, postAll, startCountingReceiver } from "./workload.js";

const TARGET = 0.85;
const HOUR_MS = 60 * 60_000;

const MESSAGES = ORDERS.map((order) =>
  Buffer.from(`{"eventType":"invoice.paid","payload":${order}}`),
);

/** What each API's own client sends, which for both includes a new idempotency key. */
const REQUESTS = {
  native: (tenant, index) => ({
    path: `/v1/events?type=invoice.paid&tenant=${tenant}`,
    body: ORDERS[index % ORDERS.length],
  }),
  svix: (tenant, index) => ({
    path: `/api/v1/app/${tenant}/msg?with_content=false`,
    body: MESSAGES[index % MESSAGES.length],
  }),
};

const options = new Command("npm run bench:svix --")
  .description("Compares creating messages through the Svix API with sending events through /v1.")
  .addOption(new Option("--engine <name>", "only this one").choices(ENGINES))
  .option("--rounds <count>", "each with one turn for each API", Number, 9)
  .option("--events <count>", "in each turn", Number, 8000)
  .option("--applications <counts...>", "how many the events are spread over", ["1", "1000"])
  .parse()
  .opts();

await runBenchmark(HOUR_MS, async (scope) => {
  const checks = [];
  for (const engine of options.engine ? [options.engine] : ENGINES) {
    for (const count of options.applications.map(Number)) {
      checks.push(await scope.within(HOUR_MS / 4, (child) => compare(child, engine, count)));
    }
  }
  printChecks("Events a second, from the request to the receiver.", checks);
});

/** Both APIs send to the same endpoints, and take turns to go first. The first round warms up. */
async function compare(scope, engine, applications) {
  const receiver = await startCountingReceiver(scope);
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  for (let index = 0; index < applications; index += 1) {
    await gateway.post("/api/v1/app", { name: "A", uid: `t${index}` });
    await gateway.post(`/api/v1/app/t${index}/endpoint`, { url: receiver.url });
  }

  async function rateOf(api) {
    const startedAt = performance.now();
    const posting = postAll(gateway.url, options.events, (index) => ({
      ...REQUESTS[api](`t${index % applications}`, index),
      headers: { "idempotency-key": randomUUID() },
    }));
    await Promise.all([posting, receiver.reached(options.events)]);
    return (options.events * 1000) / (performance.now() - startedAt);
  }

  const rounds = [];
  for (let round = 0; round <= options.rounds; round += 1) {
    const rates = {};
    for (const api of round % 2 ? ["native", "svix"] : ["svix", "native"])
      rates[api] = await rateOf(api);
    if (round > 0) rounds.push(rates);
  }
  return toCheck(`${engine}, ${formatCount(applications)} applications, Svix ÷ native`, rounds);
}

function toCheck(title, rounds) {
  const format = (ratio) => ratio.toFixed(2);
  const ratios = rounds.map(({ native, svix }) => svix / native);
  const medianOf = (api) =>
    formatCount(
      percentile(
        rounds.map((round) => round[api]),
        0.5,
      ),
    );
  const range = `${format(Math.min(...ratios))} to ${format(Math.max(...ratios))}`;
  return withDetail(
    atLeast(title, TARGET, percentile(ratios, 0.5), format),
    `${range}; ${medianOf("svix")}/s and ${medianOf("native")}/s`,
  );
}
