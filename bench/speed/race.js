import { processSeconds, readBusySeconds, watchCpuSteal } from "../support/machine.js";
import { formatCount, markdownTable } from "../support/report.js";
import { percentile } from "../support/statistics.js";
import { CONTENDERS } from "./contenders.js";
import { orderPayloads } from "./orders.js";
import { measureRate, startCountingReceiver } from "./workload.js";

const WARM_UP_EVENTS = 6000;
export const MEASURED_SECONDS = 4;

/**
 * Measures the rate after a warm-up. The event count is scaled to the contender's speed, so that
 * every measurement takes about the same time.
 */
export async function steadyRate(contender) {
  return measureRate(contender, await warmUp(contender, MEASURED_SECONDS));
}

/** Measures each contender once in every round, in a new order and from an empty store. */
export async function race(scope, { rounds, seconds, payload, peerNode, retention, without }) {
  const names = Object.keys(CONTENDERS).filter((name) => !without?.test(name));
  const options = { peerNode, flags: retention ? ["--retention", retention] : [] };
  const payloads = orderPayloads(payload);
  const results = [];

  for (let round = 1; round <= rounds; round += 1) {
    const result = {};
    for (const name of shuffled(names)) {
      const steal = watchCpuSteal();
      result[name] = await scope.within(300_000 + 5000 * seconds, async (childScope) => {
        const receiver = await startCountingReceiver(childScope);
        const contender = await CONTENDERS[name](childScope, receiver, options);
        return measure({ ...contender, payloads }, seconds);
      });
      console.error(`Round ${round}, ${name}: ${formatCount(result[name].rate)}/s (${steal()})`);
    }
    results.push(result);
  }
  return toTable(names, results);
}

/** Returns how many events to measure with. */
async function warmUp(contender, seconds) {
  return Math.round((await measureRate(contender, WARM_UP_EVENTS)) * seconds * 1.25);
}

/** Processor time is the whole machine's, without that of the load and the receiver. */
export async function measure(contender, seconds) {
  const count = await warmUp(contender, seconds);
  const usedSeconds = () =>
    readBusySeconds() - processSeconds(process.pid) - processSeconds(contender.receiver.pid);

  const before = usedSeconds();
  const rate = await measureRate(contender, count);
  return { rate, microseconds: (1e6 * (usedSeconds() - before)) / count };
}

function shuffled(items) {
  const keyed = items.map((item) => ({ item, key: Math.random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** A ratio is taken within each round, so that a slow minute of the machine affects both sides. */
function toTable(names, rounds) {
  const present = (some) => some.filter((name) => names.includes(name));
  const ratesOf = (name) => rounds.map((round) => round[name].rate);
  const median = (values) => percentile(values, 0.5);
  const [bestPostgresPeer] = present(["pg-boss", "Graphile Worker"]).sort(
    (a, b) => median(ratesOf(b)) - median(ratesOf(a)),
  );
  const bases = present(["BullMQ, appendfsync always", bestPostgresPeer, "Relay, no storage"]);

  const withRange = (values, format) =>
    `${format(median(values))} (${format(Math.min(...values))} to ${format(Math.max(...values))})`;
  const ratiosOf = (name, base) => rounds.map((round) => round[name].rate / round[base].rate);

  const rows = names.map((name) => [
    name,
    withRange(ratesOf(name), formatCount),
    formatCount(median(rounds.map((round) => round[name].microseconds))),
    ...bases.map((base) => withRange(ratiosOf(name, base), (ratio) => ratio.toFixed(2))),
  ]);
  return markdownTable(
    ["Contender", "Events/s", "µs of CPU", ...bases.map((it) => `÷ ${it}`)],
    rows,
  );
}
