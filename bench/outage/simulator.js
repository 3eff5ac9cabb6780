import { run as runCommand } from "../../test/support/program.js";
import { atMost, formatSeconds, withDetail } from "../support/checks.js";
import { formatCount, formatShare } from "../support/report.js";
import { BURST, CAPACITY, LATENCY_MS } from "./limited-receiver.js";
import { EVENTS_PER_SECOND } from "./outage-run.js";

/** Compares what `reknock simulate` predicts for an outage with what the real run measured. */
export async function compareWithSimulator({ outageMs, refusalStatus }, real) {
  const flags = {
    outage: `${Math.round(outageMs)}ms`,
    rate: EVENTS_PER_SECOND,
    capacity: CAPACITY,
    burst: BURST,
    latency: `${LATENCY_MS}ms`,
    "refusal-status": refusalStatus,
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const { code, stdout, stderr } = await runCommand(["simulate", "--json", ...args]);
  if (code !== 0) throw new Error(stderr.trim());

  const lane = JSON.parse(stdout).results.find(({ id }) => id === "lane");
  const clearingMs = lane.clearedAfterMs - lane.firstSuccessAfterMs;
  return [
    checkPrediction("requests while down", lane.requestsWhileDown, real.requestsWhileDown),
    checkPrediction("time to clear", clearingMs, real.clearingMs, formatSeconds),
    checkPrediction("requests after", lane.requestsAfter, real.requestsAfter),
    checkPrediction("the busiest second", lane.peakPerSecondAfter, real.peakPerSecond),
  ];
}

function checkPrediction(figure, simulated, real, format = formatCount) {
  return withDetail(
    atMost(`Simulator's error in ${figure}`, 0.2, Math.abs(simulated / real - 1), formatShare),
    `${format(simulated)} simulated, ${format(real)} real`,
  );
}
