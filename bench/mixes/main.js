import { Command } from "commander";
import { effectiveSettings, toRules } from "../../dist/model/effective-settings.js";
import { catchesUpInTime, measure, staysPrompt } from "../../dist/simulator/mixes/measure.js";
import { generateMix } from "../../dist/simulator/mixes/mix.js";
import { runMix } from "../../dist/simulator/mixes/run-mix.js";
import { formatCount, formatShare, markdownTable } from "../support/report.js";
import { percentile } from "../support/statistics.js";

/** A sender counts as later than the other when its p95 is more than this much longer. */
const LATER_MS = 2000;

const { seeds, show } = new Command("npm run bench:mixes --")
  .description("Simulates seeded mixes of faults, through a lane and with a timer for each event.")
  .option("--seeds <count>", "how many mixes to run", Number, 3000)
  .option("--show <seed>", "print one mix and its measures instead", Number)
  .parse()
  .opts();
const rules = toRules(effectiveSettings({}));

if (show === undefined) printSummary(Array.from({ length: seeds }, (_, index) => run(index + 1)));
else console.dir(run(show), { depth: null });

function run(seed) {
  const mix = generateMix(seed, rules.timeoutMs);
  const [lane, timers] = ["lane", "timers"].map((by) => measure(runMix(mix, by, rules), rules));
  return { mix, lane, timers };
}

function groupOf({ badEvents, rateLimit }) {
  if (!badEvents) return "None";
  if (badEvents.kind === "batch")
    return badEvents.failure === "hang" ? "A batch that hangs" : "A batch that fails";
  return rateLimit.perSecond < 100_000
    ? "By payload or type, with a rate limit"
    : "By payload or type";
}

function printSummary(runs) {
  const names = [...new Set(runs.map(({ mix }) => groupOf(mix)))].sort();
  const groups = names.map((name) => [name, runs.filter(({ mix }) => groupOf(mix) === name)]);
  groups.push(["All", runs]);

  const shareOf = (group, holds) => formatShare(group.filter(holds).length / group.length);
  const propertyRows = groups.map(([name, group]) => [
    name,
    formatCount(group.length),
    shareOf(group, ({ lane }) => catchesUpInTime(lane)),
    shareOf(group, ({ lane }) => staysPrompt(lane)),
    shareOf(group, ({ timers }) => staysPrompt(timers)),
  ]);
  console.log(
    markdownTable(
      ["Bad events", "Mixes", "Catches up", "Stays prompt", "Timers stay prompt"],
      propertyRows,
    ),
  );

  const lateBy = ({ lane, timers }) => lane.p95OfTroubleMs - timers.p95OfTroubleMs;
  const later = runs.filter((it) => lateBy(it) > LATER_MS);
  const sooner = runs.filter((it) => lateBy(it) < -LATER_MS);
  const same = runs.filter((it) => Math.abs(lateBy(it)) <= LATER_MS);
  const medians = (group, field, format) =>
    ["lane", "timers"]
      .map((by) =>
        format(
          percentile(
            group.map((it) => it[by][field]),
            0.5,
          ),
        ),
      )
      .join(", ");
  const comparisonRows = Object.entries({ Sooner: sooner, "Within 2 s": same, Later: later }).map(
    ([name, group]) => [
      name,
      formatShare(group.length / runs.length),
      medians(group, "p95OfTroubleMs", (ms) => `${(ms / 1000).toFixed(1)} s`),
      medians(group, "failedRequests", formatCount),
      medians(group, "peakPerSecond", formatCount),
    ],
  );
  console.log("\nEach pair is the median of the lane, and of timers.\n");
  console.log(
    markdownTable(
      ["The lane is", "Mixes", "p95 after recovery", "Failed requests", "Busiest second"],
      comparisonRows,
    ),
  );

  const missed = runs.filter(({ lane }) => !catchesUpInTime(lane) || !staysPrompt(lane));
  console.log(
    `\nThe first seeds that miss: ${missed
      .slice(0, 30)
      .map(({ mix }) => mix.seed)
      .join(" ")}`,
  );
}
