import { duplicatesIn } from "./checker/duplicates.js";

const MAX_EXAMPLES = 3;

/** Formats a run's counts and rule violations as a short text report. */
export function summarize(options, record, { traces, findings }) {
  const { events, faults, arrivals, deliveries, outages, erasures } = record;
  const outcomes = (outcome) => formatCount(events.filter((it) => it.outcome === outcome).length);
  const dead = deliveries.filter(({ status }) => status === "dead");

  const rows = {
    run: `${options.engine}, 1 api + ${options.workers} workers, seed ${options.seed}`,
    events:
      `${outcomes("acknowledged")} acknowledged; besides, ${outcomes("unknown")} ` +
      `unacknowledged and ${outcomes("rolled-back")} rolled back`,
    faults: formatCounts(faults.map(({ kind }) => kind)),
    outages: formatCount(outages.length),
    erasures: formatCount(erasures.length),
    deliveries: formatCounts(deliveries.map(({ status }) => status)),
    "dead letters": formatCounts(dead.map(({ reason }) => reason)),
    requests: formatCount(arrivals.length),
    duplicates: formatCounts(
      traces.flatMap(duplicatesIn).map(({ cause }) => cause?.error ?? "no cause"),
    ),
    time: `${Math.round((record.drainedAt - record.startedAt) / 1000)} s until drained`,
    verdict: findings.length === 0 ? "PASS" : "FAIL",
  };
  const lines = Object.entries(rows).map(([name, value]) => name.padEnd(14) + value);
  return [...lines, ...findings.flatMap(describeFinding)].join("\n");
}

function describeFinding({ rule, violations }) {
  const examples = violations.slice(0, MAX_EXAMPLES).map((violation) => `  ${violation}`);
  return ["", `Broken ${formatCount(violations.length)} times: ${rule}`, ...examples];
}

function formatCounts(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);

  const parts = [...counts.keys()].sort().map((name) => `${name} ${formatCount(counts.get(name))}`);
  return parts.length > 0 ? `${formatCount(names.length)} (${parts.join(", ")})` : "0";
}

function formatCount(count) {
  return count.toLocaleString("en-US");
}
