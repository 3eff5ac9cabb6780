import "uplot/dist/uPlot.min.css";
import { useEffect, useRef } from "react";
import uPlot from "uplot";
import { useDarkScheme } from "../ui/color-scheme.ts";

export type PlotOptions = Omit<uPlot.Options, "width" | "height">;

interface Props {
  /** Describes the chart for screen readers. */
  label: string;
  /** The chart is rebuilt when this changes, so keep it stable. */
  options: PlotOptions;
  data: uPlot.AlignedData;
}

const HEIGHT = 200;

export function Plot({ label, options, data }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const isDark = useDarkScheme();

  useEffect(() => {
    const element = frame.current;
    if (!element) return;

    const size = () => ({ width: element.clientWidth, height: HEIGHT });
    const cursor = { y: false, drag: { x: false }, points: { show: false } };
    const chart = new uPlot({ ...size(), cursor, ...options }, [[]], element);
    const resizing = new ResizeObserver(() => chart.setSize(size()));
    resizing.observe(element);
    plot.current = chart;

    return () => {
      resizing.disconnect();
      chart.destroy();
    };
  }, [options]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: redraw for a new chart or theme
  useEffect(() => plot.current?.setData(data), [data, options, isDark]);

  return <div ref={frame} className="plot" role="img" aria-label={label} />;
}

/** A theme colour, read at each redraw because a canvas cannot use a CSS variable. */
export function colour(name: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

export function axis(own: uPlot.Axis): uPlot.Axis {
  return {
    stroke: colour("muted"),
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
    grid: { stroke: colour("line"), width: 1 },
    ...own,
  };
}

/** Whole-number steps between axis ticks, so that no tick is a fraction. */
export const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8].flatMap((power) =>
  [1, 2, 5].map((step) => step * power),
);
