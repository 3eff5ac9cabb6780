import { Argument, Command, Option } from "commander";
import { ENGINES } from "../support/database.js";
import { describeMachine, watchCpuSteal } from "../support/machine.js";
import { markdownTable } from "../support/report.js";
import { runBenchmark } from "../support/scope.js";
import { compareWithCommit } from "./comparison.js";
import { diskForEachEvent } from "./disk.js";
import { atFullRate, idle, withBacklog, withLargePayloads } from "./footprint.js";
import { latency } from "./latency.js";
import { MEASURED_SECONDS, race } from "./race.js";
import { backlogRate, manyDestinations, slowDisk, slowReceivers } from "./rates.js";
import { soak } from "./soak.js";
import { upgrade } from "./upgrade.js";

const HOUR_MS = 60 * 60_000;

/**
 * Measurements of Reknock alone, run on each engine. Each returns its values keyed by row title.
 */
const MEASUREMENTS = {
  destinations: manyDestinations,
  drain: backlogRate,
  "slow-receivers": slowReceivers,
  "slow-disk": slowDisk,
  latency,
  memory: atFullRate,
  backlog: withBacklog,
  large: withLargePayloads,
  idle,
  disk: diskForEachEvent,
  upgrade,
};

const command = new Command("npm run bench --")
  .description("Compares Reknock's speed with other queues', and measures its footprint.")
  .addArgument(
    new Argument("[parts...]", "which to run; all but soak and compare if none is named").choices([
      "race",
      ...Object.keys(MEASUREMENTS),
      "soak",
      "compare",
    ]),
  )
  .addOption(new Option("--engine <name>", "only this one, outside the race").choices(ENGINES))
  .option("--rounds <count>", "of the race, or the comparison", Number, 7)
  .option("--against <commit>", "to compare with", "HEAD~1")
  .option("--seconds <count>", "about how long each turn in the race is", Number, MEASURED_SECONDS)
  .option("--retention <duration>", "Reknock's, in the race")
  .option("--without <pattern>", "leave these contenders out", (text) => new RegExp(text, "i"))
  .option("--payload <bytes>", "the size of an event in the race", Number, 1024)
  .option("--peer-node <path>", "Node 22.18 or later for the PostgreSQL queues, if this is older")
  .option("--minutes <count>", "of the soak", Number, 10)
  .parse();

const options = command.opts();
const parts = command.args.length > 0 ? command.args : ["race", ...Object.keys(MEASUREMENTS)];
const engines = options.engine ? [options.engine] : ENGINES;

await runBenchmark(3 * HOUR_MS, async (scope) => {
  console.log(describeMachine());
  if (parts.includes("race")) console.log(`\n${await race(scope, options)}`);

  if (parts.includes("compare")) {
    console.log(`\n${await compareWithCommit(scope, engines, options)}`);
  }

  const measurements = parts.flatMap((part) => MEASUREMENTS[part] ?? []);
  if (measurements.length > 0) console.log(`\n${await measureAll(scope, measurements)}`);

  for (const engine of parts.includes("soak") ? engines : []) {
    const table = await scope.within(HOUR_MS, (childScope) =>
      soak(childScope, { ...options, engine }),
    );
    console.log(`\nSoak on ${engine}\n\n${table}`);
  }
});

async function measureAll(scope, measurements) {
  const rows = new Map();
  for (const measure of measurements) {
    for (const engine of engines) {
      const steal = watchCpuSteal();
      const figures = await scope.within(HOUR_MS / 4, (childScope) => measure(childScope, engine));
      for (const [title, figure] of Object.entries(figures)) {
        rows.set(title, { ...rows.get(title), [engine]: figure });
        console.error(`${engine}: ${title}: ${figure} (${steal()})`);
      }
    }
  }

  const cells = [...rows].map(([title, row]) => [
    title,
    ...engines.map((name) => row[name] ?? "-"),
  ]);
  return markdownTable(["Measure", ...engines], cells);
}
