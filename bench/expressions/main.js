import { Command, Option } from "commander";
import { COSTLY } from "../../test/expressions/costly.js";
import { startReknock } from "../speed/contenders.js";
import { steadyRate } from "../speed/race.js";
import { startCountingReceiver } from "../speed/workload.js";
import { atLeast, formatTimes, printChecks, withDetail } from "../support/checks.js";
import { ENGINES, newDatabase } from "../support/database.js";
import { checkNotDelayed, timedDestination } from "../support/delays.js";
import { startGateway } from "../support/gateway.js";
import { formatCount } from "../support/report.js";
import { runBenchmark } from "../support/scope.js";
import { percentile } from "../support/statistics.js";
import { sendSteadily } from "../support/traffic.js";
import { costlyExpressions } from "./costly.js";

const LIVE_MS = 20_000;
const COSTLY_PER_SECOND = 50;

const USUAL = {
  filter: "body.status == 'paid' && body.currency == 'eur'",
  transform: { body: "{'order': body.id, 'to': body.customer.email, 'items': body.line_items}" },
};

const { engine, rounds } = new Command("node bench/expressions/main.js")
  .description("Measures what filters and transforms cost their destination, and other tenants.")
  .addOption(new Option("--engine <name>", "the database").choices(ENGINES).default("sqlite"))
  .option("--rounds <count>", "of the comparison of rates", Number, 3)
  .parse()
  .opts();

await runBenchmark(20 * 60_000, async (scope) => {
  const checks = [
    await usualExpressions(scope),
    await scope.within(300_000, besideCostlyExpressions),
    ...(await costlyExpressions()),
  ];
  printChecks(`Engine: ${engine}.`, checks);
});

async function usualExpressions(scope) {
  const rateWith = (fields) =>
    scope.within(300_000, async (childScope) => {
      const receiver = await startCountingReceiver(childScope);
      const database = await newDatabase(childScope, engine);
      return steadyRate(await startReknock(childScope, database, receiver, { fields }));
    });

  const ratios = [];
  for (let round = 0; round < rounds; round += 1) {
    ratios.push((await rateWith(USUAL)) / (await rateWith({})));
  }
  return withDetail(
    atLeast("The rate with a filter and a transform", 0.7, percentile(ratios, 0.5), formatTimes),
    ratios.map(formatTimes).join(", "),
  );
}

/** Both runs have the stranger's traffic, so that they differ only in its expressions. */
async function besideCostlyExpressions(scope) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const live = await timedDestination(scope, gateway, "live");
  const receiver = await startCountingReceiver(scope);
  const { id } = await gateway.addDestination(receiver, { tenant: "stranger" });

  async function measure(forMs) {
    const isOver = (tick) => tick >= (COSTLY_PER_SECOND * forMs) / 1000;
    const send = () => gateway.send(JSON.stringify(Array(500).fill(1)), { tenant: "stranger" });
    const stranger = sendSteadily(scope, { perSecond: COSTLY_PER_SECOND, isOver }, send);
    return (await Promise.all([live.measure(forMs), stranger]))[0];
  }
  await measure(LIVE_MS / 2);
  const plain = await measure(LIVE_MS);

  const [filter] = COSTLY["nested loops over the payload"];
  await gateway.patch(`/v1/destinations/${id}`, { filter });
  await measure(LIVE_MS / 4);
  const beside = await measure(LIVE_MS);
  const { deadLetters } = (await gateway.get("/v1/tenants/stranger")).usage;
  return withDetail(
    checkNotDelayed("Live p99 beside a filter that runs out of budget", beside, plain),
    `stopped ${formatCount(deadLetters)} times`,
  );
}
