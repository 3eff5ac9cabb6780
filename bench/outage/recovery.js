import { atMost, formatSeconds, formatTimes, withDetail } from "../support/checks.js";
import { formatCount, formatShare } from "../support/report.js";
import { CAPACITY } from "./limited-receiver.js";
import { EVENTS_PER_SECOND, runOutage } from "./outage-run.js";
import { compareWithSimulator } from "./simulator.js";

/** A ten-minute outage, run at ten times real speed, which leaves a backlog of 30,000 events. */
export async function longOutage(scope, { engine, size }, refusalStatus) {
  const run = await runOutage(scope, engine, {
    outageMs: 600_000 * size,
    speed: 10,
    refusalStatus,
  });
  return [...outageChecks(run), ...recoveryChecks(run, { clearing: 1.1, refused: 0.05 })];
}

/** A one-minute outage in real time. The run with 503 is also compared with the simulator. */
export async function shortOutage(scope, { engine, size }, refusalStatus) {
  const outage = { outageMs: 60_000 * size, speed: 1, refusalStatus };
  const run = await runOutage(scope, engine, outage);
  const comparison = refusalStatus === 503 ? await compareWithSimulator(outage, run) : [];
  return [...recoveryChecks(run, { clearing: 1.5, refused: 0.15 }), ...comparison];
}

function outageChecks({ requestsWhileDown, deadLetters, unsent }) {
  return [
    atMost("Requests while down", 69, requestsWhileDown),
    atMost("dead letters", 0, deadLetters),
    withDetail(
      atMost("attempts on deliveries never sent", 0, unsent.attempts),
      `on ${formatCount(unsent.count)}`,
    ),
  ];
}

function recoveryChecks({ backlog, clearingMs, refused, requestsAfter, peakPerSecond }, targets) {
  const minClearingMs = (1000 * backlog) / (CAPACITY - EVENTS_PER_SECOND);
  return [
    withDetail(
      atMost(
        "Time to clear, over the least possible",
        targets.clearing,
        clearingMs / minClearingMs,
        formatTimes,
      ),
      `${formatCount(backlog)} in ${formatSeconds(clearingMs)}`,
    ),
    atMost("Requests refused", targets.refused, refused / requestsAfter, formatShare),
    atMost("Requests in the busiest second", 2 * CAPACITY, peakPerSecond),
  ];
}
