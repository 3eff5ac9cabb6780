import { formatDuration } from "../model/duration.ts";
import type { Limits } from "../policy/rules.ts";
import type { Scenario } from "./scenario.ts";
import type { Simulation, StrategyResult } from "./simulate.ts";

export interface Column {
  title: string;
  format(result: StrategyResult, simulation: Simulation): string;
}

/** The metrics shown for each strategy, in both the text table and the chart. */
export const COLUMNS: Column[] = [
  {
    title: "Sent while down",
    format: (result) => formatEstimate(result.requestsWhileDown, result),
  },
  { title: "Peak/s after", format: (result) => formatEstimate(result.peakPerSecondAfter, result) },
  {
    title: "Failed after",
    format: ({ failedAfter, requestsAfter }) =>
      `${Math.round((100 * failedAfter) / Math.max(1, requestsAfter))}%`,
  },
  {
    title: "Cleared in",
    format: ({ clearedAfterMs }, { horizonMs }) =>
      clearedAfterMs === null
        ? `over ${formatDuration(horizonMs)}`
        : formatDuration(clearedAfterMs),
  },
  { title: "Given up", format: (result) => formatEstimate(result.deadLetters, result) },
];

export function formatCount(count: number): string {
  return Math.round(count).toLocaleString("en");
}

export function describeScenario(scenario: Scenario): string[] {
  const { capacity, burst, refusalStatus, retryAfterMs, coldStartMs, failureShare } = scenario;
  const outage = formatDuration(scenario.outageMs);
  const hint = retryAfterMs === null ? "" : ` with Retry-After ${formatDuration(retryAfterMs)}`;
  const refusal = `${refusalStatus}${hint}`;
  const failing = `${Number((failureShare * 100).toFixed(2))}%`;

  return [
    `A receiver is down for ${outage}, at ${scenario.eventsPerSecond} events/s.`,
    `It then takes ${capacity} requests/s (burst ${burst}), and answers the excess ${refusal}.`,
    coldStartMs > 0 && `It starts cold, and needs ${formatDuration(coldStartMs)} to reach that.`,
    failureShare > 0 && `It fails ${failing} of requests at random with ${scenario.failureStatus}.`,
  ].filter((sentence) => sentence !== false);
}

export function notesOn({ results, leastClearingMs, scenario }: Simulation): string[] {
  const minClearing = formatDuration(leastClearingMs);
  const summary = `Backlog / spare capacity is ${minClearing}. Seed ${scenario.seed}.`;
  const weights = results.map((result) => result.weight).filter((weight) => weight > 1);
  if (weights.length === 0) return [summary];

  const [minWeight, maxWeight] = [Math.min(...weights), Math.max(...weights)].map(formatCount);
  const oneIn = minWeight === maxWeight ? minWeight : `${minWeight} to ${maxWeight}`;
  return [
    summary,
    `Rows with ~ are estimated from a sample of one event in ${oneIn}.`,
    "Their peaks are averages over that many seconds, so the busiest second is higher.",
  ];
}

/**
 * Warns when the lane's own limits are below the receiver's capacity. The timer strategies have no
 * limits, so without this note the lane would look slow for no visible reason.
 */
export function noteOnLimits({ capacity, latencyMs }: Scenario, limits: Limits): string[] {
  const byConcurrency = (limits.concurrency * 1000) / latencyMs;
  const maxPerSecond = Math.min(byConcurrency, limits.perSecond ?? Infinity);
  if (maxPerSecond >= capacity) return [];

  const flag = maxPerSecond === byConcurrency ? "--concurrency" : "--per-second";
  const rate = Number(maxPerSecond.toPrecision(3));
  return [`The lane's limits allow it only ${rate} requests/s. Raise ${flag} for more.`];
}

/** A count from a sampled run gets a "~" and is rounded to two significant digits. */
function formatEstimate(count: number, { weight }: StrategyResult): string {
  return weight === 1 ? formatCount(count) : `~${formatCount(Number(count.toPrecision(2)))}`;
}
