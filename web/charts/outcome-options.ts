import uPlot from "uplot";
import type { Counts } from "../../src/model/status.ts";
import { formatCount } from "../ui/format.ts";
import type { Outage } from "./outages.ts";
import { axis, colour, type PlotOptions, WHOLE_STEPS } from "./plot.tsx";

const DAY_MS = 86_400_000;

const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayFormat = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** Running totals, tallest first, so that each bar is drawn over the one before. */
export function stacked({ data }: Counts, stepMs: number): uPlot.AlignedData {
  return [
    data.map(({ at }) => Date.parse(at) + stepMs / 2),
    data.map(({ succeeded, retried, dead }) => succeeded + retried + dead),
    data.map(({ succeeded, retried }) => succeeded + retried),
    data.map(({ succeeded }) => succeeded),
  ];
}

export function outcomeOptions(stepMs: number, outages: () => Outage[]): PlotOptions {
  const startOf = (middle: number) => middle - stepMs / 2;

  return {
    ms: 1,
    scales: {
      x: { range: (_, min, max) => [startOf(min), max + stepMs / 2] },
      y: { range: (_, _min, max) => [0, Math.max(4, max * 1.1)] },
    },
    axes: [
      axis({
        size: 28,
        space: 90,
        grid: { show: false },
        values: (_, ticks, _axis, _space, step) =>
          ticks.map((tick) => (step >= DAY_MS ? dayFormat : timeFormat).format(tick)),
      }),
      axis({ size: 40, incrs: WHOLE_STEPS, values: (_, ticks) => ticks.map(compact.format) }),
    ],
    series: [
      {
        label: "At",
        value: (_, at) => (at ? `${dayFormat.format(at)}, ${timeFormat.format(startOf(at))}` : ""),
      },
      bars("Dead", "dead"),
      bars("Retried", "retried"),
      bars("Delivered", "delivered"),
    ],
    hooks: { drawClear: [(plot) => shadeOutages(plot, outages())] },
  };
}

function bars(label: string, name: string): uPlot.Series {
  return {
    label,
    fill: colour(name),
    width: 0,
    points: { show: false },
    paths: uPlot.paths.bars?.({ size: [0.72, 40] }),
    value: ({ data }, total, series, index) =>
      index === null ? "" : formatCount(total - (data[series + 1]?.[index] ?? 0)),
  };
}

function shadeOutages(plot: uPlot, outages: Outage[]): void {
  const { left, top, width, height } = plot.bbox;
  const xOf = (time: number) =>
    Math.min(Math.max(plot.valToPos(time, "x", true), left), left + width);

  plot.ctx.save();
  plot.ctx.fillStyle = colour("outage")();
  for (const { from, to } of outages) {
    plot.ctx.fillRect(xOf(from), top, xOf(to) - xOf(from), height);
  }
  plot.ctx.restore();
}
