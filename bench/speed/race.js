import { watchCpuSteal } from "../support/machine.js";
import { formatCount, markdownTable } from "../support/report.js";
import { percentile } from "../support/statistics.js";
import { CONTENDERS } from "./contenders.js";
import { measureRate, startCountingReceiver } from "./workload.js";

const WARM_UP_EVENTS = 8000;
const MEASURED_SECONDS = 6;

/**
 * Measures the rate after a warm-up. The event count is scaled to the contender's speed, so that
 * every measurement takes about the same time.
 */
export async function steadyRate(contender) {
  const firstRate = await measureRate(contender, WARM_UP_EVENTS);
  return measureRate(contender, Math.round(firstRate * MEASURED_SECONDS * 1.25));
}

/** Measures each contender's throughput once in every round, each time from an empty store. */
export async function race(scope, { rounds }) {
  const rates = new Map(Object.keys(CONTENDERS).map((name) => [name, []]));

  for (let round = 1; round <= rounds; round += 1) {
    for (const [name, start] of Object.entries(CONTENDERS)) {
      const steal = watchCpuSteal();
      const rate = await scope.within(300_000, async (childScope) =>
        steadyRate(await start(childScope, await startCountingReceiver(childScope))),
      );
      rates.get(name).push(rate);
      console.error(`Round ${round}, ${name}: ${formatCount(rate)}/s (${steal()})`);
    }
  }
  return toTable(rates);
}

function toTable(rates) {
  const median = (name) => percentile(rates.get(name), 0.5);
  const bases = [
    median("BullMQ, appendfsync always"),
    Math.max(median("pg-boss"), median("Graphile Worker")),
    median("Relay, no storage"),
  ];

  const rows = [...rates].map(([name, all]) => [
    name,
    formatCount(median(name)),
    `${formatCount(Math.min(...all))} to ${formatCount(Math.max(...all))}`,
    ...bases.map((base) => (median(name) / base).toFixed(2)),
  ]);
  const ratios = ["÷ BullMQ, always", "÷ better PostgreSQL peer", "÷ relay"];
  return markdownTable(["Contender", "Events/s, median", "Range", ...ratios], rows);
}
