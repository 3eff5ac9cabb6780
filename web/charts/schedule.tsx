import { formatDuration, parseDuration } from "../../src/model/duration.ts";
import type { RetryPolicy } from "../../src/model/retry-policy.ts";
import { axis, colour, Plot, type PlotOptions, WHOLE_STEPS } from "./plot.tsx";

const TIME_STEPS = "1ms 10ms 100ms 500ms 1s 5s 15s 30s 1m 5m 15m 30m 1h 3h 6h 12h 1d 7d 30d 100d"
  .split(" ")
  .map(parseDuration);

const formatWait = (ms: number | null) => (ms === null ? "" : ms === 0 ? "0s" : formatDuration(ms));

const waitSeries = (label: string, width: number) => ({
  label,
  width,
  stroke: colour("accent"),
  points: { fill: colour("accent"), size: 5 },
  value: (_: unknown, ms: number | null) => formatWait(ms),
});

const OPTIONS: PlotOptions = {
  scales: {
    x: { time: false, range: (_, min, max) => [min - 0.5, max + 0.5] },
    y: { range: (_, _min, max) => [0, Math.max(1, max * 1.1)] },
  },
  axes: [
    axis({ size: 28, incrs: WHOLE_STEPS, grid: { show: false } }),
    axis({ size: 56, incrs: TIME_STEPS, values: (_, ticks) => ticks.map(formatWait) }),
  ],
  series: [{ label: "Attempt" }, waitSeries("Longest wait", 2), waitSeries("Shortest wait", 1)],
  bands: [{ series: [1, 2], fill: colour("accent-soft") }],
};

/** Charts the shortest and longest wait before each attempt, and states the total time. */
export function Schedule({ attempts }: Pick<RetryPolicy, "attempts">) {
  // Leave out attempts that a typical delivery never reaches. They happen only if jitter makes
  // every wait short, and they would dominate the chart.
  const retries = attempts
    .slice(1)
    .filter(({ typicalMs }, index) => index === 0 || typicalMs !== null);
  const typical = attempts.findLast(({ typicalMs }) => typicalMs !== null);
  const last = attempts.at(-1);
  if (retries.length === 0 || !last || !typical) return <p>One attempt, and no retry.</p>;

  return (
    <>
      <p>
        At most <strong>{attempts.length} attempts</strong> within{" "}
        <strong>{formatWait(last.latestMs)}</strong>. A delivery that keeps failing typically gets{" "}
        {typical.number} in {formatWait(typical.typicalMs)}.
      </p>
      <div className="chart">
        <p className="legend">Wait before each attempt</p>
        <Plot
          label="The wait before each attempt"
          options={OPTIONS}
          data={[
            retries.map(({ number }) => number),
            retries.map(({ longestWaitMs }) => longestWaitMs),
            retries.map(({ shortestWaitMs }) => shortestWaitMs),
          ]}
        />
      </div>
    </>
  );
}
