import { watchSteal } from "../support/machine.js";
import { formatCount, markdownTable } from "../support/report.js";
import { percentile } from "../support/statistics.js";
import { CONTENDERS } from "./contenders.js";
import { measureRate, startCountingReceiver } from "./workload.js";

const WARM_UP_EVENTS = 8000;
const MEASURED_SECONDS = 6;

/** The rate after a warm-up, over about as many seconds whatever the contender's speed. */
export async function steadyRate(contender) {
  const firstRate = await measureRate(contender, WARM_UP_EVENTS);
  return measureRate(contender, Math.round(firstRate * MEASURED_SECONDS * 1.25));
}

/** Every contender in turn, round after round, each time from an empty store. */
export async function race(scope, { rounds }) {
  const rates = new Map(Object.keys(CONTENDERS).map((name) => [name, []]));

  for (let round = 1; round <= rounds; round += 1) {
    for (const [name, start] of Object.entries(CONTENDERS)) {
      const steal = watchSteal();
      const rate = await scope.within(300_000, async (own) =>
        steadyRate(await start(own, await startCountingReceiver(own))),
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
