import { formatDuration } from "../model/duration.ts";
import type { Limits } from "../policy/rules.ts";
import type { Scenario } from "./scenario.ts";
import type { Result, Simulation } from "./simulate.ts";

export interface Column {
  title: string;
  format(result: Result, simulation: Simulation): string;
}

export const COLUMNS: Column[] = [
  { title: "Sent while down", format: (result) => estimate(result.requestsWhileDown, result) },
  { title: "Peak/s after", format: (result) => estimate(result.peakPerSecondAfter, result) },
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
  { title: "Given up", format: (result) => estimate(result.deadLetters, result) },
];

export function formatCount(count: number): string {
  return Math.round(count).toLocaleString("en");
}

export function describeScenario(scenario: Scenario): string[] {
  const { capacity, burst, refusalStatus, retryAfterMs, coldStartMs, failureShare } = scenario;
  const outage = formatDuration(scenario.outageMs);
  const hint = retryAfterMs === null ? "" : ` with Retry-After ${formatDuration(retryAfterMs)}`;
  const failing = `${Number((failureShare * 100).toFixed(2))}%`;

  return [
    `A receiver is down for ${outage}, at ${scenario.eventsPerSecond} events/s.`,
    `It then takes ${capacity} requests/s (burst ${burst}), and answers the excess ${refusalStatus}${hint}.`,
    coldStartMs > 0 && `It starts cold, and needs ${formatDuration(coldStartMs)} to reach that.`,
    failureShare > 0 && `It fails ${failing} of requests at random with ${scenario.failureStatus}.`,
  ].filter((sentence) => sentence !== false);
}

export function notesOn({ results, leastClearingMs, scenario }: Simulation): string[] {
  const least = `Backlog / spare capacity is ${formatDuration(leastClearingMs)}. Seed ${scenario.seed}.`;
  const weights = results.map((result) => result.weight).filter((weight) => weight > 1);
  if (weights.length === 0) return [least];

  const [lightest, heaviest] = [Math.min(...weights), Math.max(...weights)].map(formatCount);
  const oneIn = lightest === heaviest ? lightest : `${lightest} to ${heaviest}`;
  return [
    least,
    `Rows with ~ are estimated from a sample of one event in ${oneIn}.`,
    "Their peaks are averages over that many seconds, so the busiest second is higher.",
  ];
}

/** Timers have no limits, so a lane that its own hold back would look slow for no stated reason. */
export function noteOnLimits({ capacity, latencyMs }: Scenario, limits: Limits): string[] {
  const byConcurrency = (limits.concurrency * 1000) / latencyMs;
  const most = Math.min(byConcurrency, limits.perSecond ?? Infinity);
  if (most >= capacity) return [];

  const flag = most === byConcurrency ? "--concurrency" : "--per-second";
  const rate = Number(most.toPrecision(3));
  return [`The lane's limits allow it only ${rate} requests/s. Raise ${flag} for more.`];
}

/** A sampled count is marked, and shows only the digits that its sample supports. */
function estimate(count: number, { weight }: Result): string {
  return weight === 1 ? formatCount(count) : `~${formatCount(Number(count.toPrecision(2)))}`;
}
