import { duplicatesIn } from "./checker/duplicates.js";

const EXAMPLES = 3;

/** A run in a few lines. */
export function summarize(options, record, { stories, findings }) {
  const { events, faults, arrivals, deliveries, outages } = record;
  const outcomes = (outcome) => figure(events.filter((it) => it.outcome === outcome).length);
  const dead = deliveries.filter(({ status }) => status === "dead");

  const rows = {
    run: `${options.engine}, 1 api + ${options.workers} workers, seed ${options.seed}`,
    events:
      `${outcomes("acknowledged")} acknowledged; besides, ${outcomes("unknown")} ` +
      `unacknowledged and ${outcomes("rolled-back")} rolled back`,
    faults: tally(faults.map(({ kind }) => kind)),
    outages: figure(outages.length),
    deliveries: tally(deliveries.map(({ status }) => status)),
    "dead letters": tally(dead.map(({ reason }) => reason)),
    requests: figure(arrivals.length),
    duplicates: tally(stories.flatMap(duplicatesIn).map(({ cause }) => cause?.error ?? "no cause")),
    time: `${Math.round((record.drainedAt - record.startedAt) / 1000)} s until drained`,
    verdict: findings.length === 0 ? "PASS" : "FAIL",
  };
  const lines = Object.entries(rows).map(([name, value]) => name.padEnd(14) + value);
  return [...lines, ...findings.flatMap(describeFinding)].join("\n");
}

function describeFinding({ rule, breaches }) {
  const examples = breaches.slice(0, EXAMPLES).map((breach) => `  ${breach}`);
  return ["", `Broken ${figure(breaches.length)} times: ${rule}`, ...examples];
}

function tally(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);

  const parts = [...counts.keys()].sort().map((name) => `${name} ${figure(counts.get(name))}`);
  return parts.length > 0 ? `${figure(names.length)} (${parts.join(", ")})` : "0";
}

function figure(count) {
  return count.toLocaleString("en-US");
}
