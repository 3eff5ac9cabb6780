import { capacityAt } from "./receiver.ts";
import { idealEndAt, OUTAGE_STARTS_AT, outageEndsAt } from "./scenario.ts";
import type { Simulation, StrategyResult } from "./simulate.ts";
import { coordinate, element } from "./svg.ts";

export const PLOT = { left: 200, width: 380, height: 54 };

/** Shared by every strategy's plot, so that they can be compared by eye. */
export interface Scale {
  spanMs: number;
  topPerSecond: number;
}

/** Limits on the axes. Without them, one strategy's extreme would flatten the other plots. */
const MAX_TIMES_IDEAL_END = 2;
const MAX_TIMES_CAPACITY = 6;

export function scaleFor({ scenario, results, stepMs }: Simulation): Scale {
  const steps = results.flatMap((result) => result.timeline);
  const busiest = steps.reduce((max, step) => Math.max(max, step.requestsPerSecond), 0);
  const longestMs = Math.max(...results.map(({ timeline }) => (timeline.length + 1) * stepMs));
  const top = Math.min(busiest, MAX_TIMES_CAPACITY * scenario.capacity);

  return {
    spanMs: Math.min(1.03 * longestMs, MAX_TIMES_IDEAL_END * idealEndAt(scenario)),
    topPerSecond: Math.max(top, 1.5 * scenario.capacity),
  };
}

export function xOf(now: number, { spanMs }: Scale): number {
  return PLOT.left + PLOT.width * Math.min(1, now / spanMs);
}

/** The bottom of the plot is at y = 0, and the top is at `-PLOT.height`. */
function yOf(perSecond: number, { topPerSecond }: Scale): number {
  return -PLOT.height * Math.min(1, perSecond / topPerSecond);
}

/** One strategy's requests a second, in two colours: within the receiver's capacity, and beyond. */
export function drawPlot(
  result: StrategyResult,
  { scenario, stepMs }: Simulation,
  scale: Scale,
): string[] {
  const sent = result.timeline
    .slice(0, Math.ceil(scale.spanMs / stepMs))
    .map((step) => step.requestsPerSecond);
  const withinCapacity = sent.map((rate, step) =>
    Math.min(rate, capacityAt(scenario, (step + 0.5) * stepMs)),
  );

  const downX = xOf(OUTAGE_STARTS_AT, scale);
  const upX = xOf(outageEndsAt(scenario), scale);
  const right = PLOT.left + PLOT.width;
  const capacityY = yOf(scenario.capacity, scale);
  const clearedAt = outageEndsAt(scenario) + (result.clearedAfterMs ?? Infinity);
  const down = { x: downX, y: -PLOT.height, width: upX - downX, height: PLOT.height };

  return [
    element("rect", { class: "down", ...down }),
    element("path", { class: "wasted", d: areaPath(withinCapacity, sent, stepMs, scale) }),
    element("path", {
      class: "taken",
      d: areaPath(
        withinCapacity.map(() => 0),
        withinCapacity,
        stepMs,
        scale,
      ),
    }),
    element("line", { class: "rule", x1: PLOT.left, x2: right, y1: 0.5, y2: 0.5 }),
    element("line", { class: "capacity", x1: upX, x2: right, y1: capacityY, y2: capacityY }),
    clearedAt <= scale.spanMs
      ? element("circle", { class: "cleared", cx: xOf(clearedAt, scale), cy: 0, r: 4.5 })
      : element("path", { class: "cleared", d: `M${right + 2} -5l8 5l-8 5z` }),
  ];
}

function areaPath(lower: number[], upper: number[], stepMs: number, scale: Scale): string {
  const edge = (rates: number[]) =>
    rates.flatMap((rate, step) =>
      [step, step + 1].map(
        (at) => `${coordinate(xOf(at * stepMs, scale))} ${coordinate(yOf(rate, scale))}`,
      ),
    );
  return `M${[`${PLOT.left} 0`, ...edge(upper), ...edge(lower).reverse()].join(" ")}z`;
}
