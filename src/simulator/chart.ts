import { formatDuration, parseDuration } from "../model/duration.ts";
import { drawPlot, PLOT, type Scale, scaleFor, xOf } from "./chart-plot.ts";
import { CHART_STYLE } from "./chart-style.ts";
import { COLUMNS, describeScenario, formatCount, notesOn } from "./report.ts";
import { OUTAGE_STARTS_AT, outageEndsAt } from "./scenario.ts";
import type { Simulation, StrategyResult } from "./simulate.ts";
import { element, escapeXml, text } from "./svg.ts";

const WIDTH = 1040;
const MARGIN = 24;
const LINE_HEIGHT = 19;
const ROW_HEIGHT = PLOT.height + 12;
const COLUMN_WIDTH = 82;

const TICK_INTERVALS = "2s 5s 10s 30s 1m 2m 5m 10m 30m 1h 2h 6h 12h 1d 2d 7d 30d".split(" ");
const MAX_TICKS = 8;

/** Returns an SVG with one row for each strategy: a plot of requests a second, and its metrics. */
export function drawChart(simulation: Simulation): string {
  const scale = scaleFor(simulation);
  const [title = "", ...details] = describeScenario(simulation.scenario);
  const headingY = 92 + details.length * LINE_HEIGHT;
  const axisY = headingY + simulation.results.length * ROW_HEIGHT;
  const height = axisY + 88;

  const svg = element(
    "svg",
    { xmlns: "http://www.w3.org/2000/svg", viewBox: `0 0 ${WIDTH} ${height}`, role: "img" },
    element("title", {}, escapeXml(`${title} Requests a second under each way to retry.`)),
    element("style", {}, CHART_STYLE),
    element("rect", { class: "card", x: 1, y: 1, width: WIDTH - 2, height: height - 2, rx: 10 }),
    text(MARGIN, 40, "title", title),
    ...details.map((line, index) => text(MARGIN, 63 + index * LINE_HEIGHT, "faint", line)),
    groupAt(headingY, drawHeadings(simulation, scale)),
    ...simulation.results.map((result, index) =>
      groupAt(headingY + (index + 1) * ROW_HEIGHT, drawRow(result, simulation, scale)),
    ),
    groupAt(axisY + 20, drawTicks(scale)),
    groupAt(axisY + 50, drawLegend(scale)),
    text(PLOT.left, axisY + 70, "small faint", notesOn(simulation).join(" ")),
  );
  return `${svg}\n`;
}

function drawHeadings({ scenario }: Simulation, scale: Scale): string[] {
  const titles = COLUMNS.flatMap(({ title }, index) => {
    const [first = "", ...rest] = title.split(" ");
    return [
      text(columnX(index), -13, "small faint end", first),
      text(columnX(index), 0, "small faint end", rest.join(" ")),
    ];
  });
  const outageX = xOf((OUTAGE_STARTS_AT + outageEndsAt(scenario)) / 2, scale);
  return [text(outageX, 0, "small faint middle", "receiver down"), ...titles];
}

function drawRow(result: StrategyResult, simulation: Simulation, scale: Scale): string[] {
  const emphasis = result.id === "lane" ? "strong lane" : "plain";
  const y = -PLOT.height / 2 + 8;
  return [
    text(MARGIN, y, emphasis, result.label),
    ...drawPlot(result, simulation, scale),
    ...COLUMNS.map((column, index) =>
      text(columnX(index), y, `end ${emphasis}`, column.format(result, simulation)),
    ),
  ];
}

/** Times count from the start of the outage. */
function drawTicks(scale: Scale): string[] {
  const shownMs = scale.spanMs - OUTAGE_STARTS_AT;
  const intervalMs =
    TICK_INTERVALS.map(parseDuration).find((ms) => shownMs / ms < MAX_TICKS) ?? shownMs;

  return Array.from({ length: Math.floor(shownMs / intervalMs) + 1 }, (_, index) => {
    const label = index === 0 ? "0" : formatDuration(index * intervalMs);
    return text(xOf(OUTAGE_STARTS_AT + index * intervalMs, scale), 0, "small faint middle", label);
  });
}

function drawLegend({ topPerSecond }: Scale): string[] {
  const x = PLOT.left;
  const label = (offset: number, content: string) => text(x + offset, 0, "small faint", content);
  return [
    text(MARGIN, 0, "small faint", `Height: 0 to ${formatCount(topPerSecond)} requests/s`),
    element("rect", { class: "taken", x, y: -9, width: 10, height: 10 }),
    label(15, "within capacity"),
    element("rect", { class: "wasted", x: x + 120, y: -9, width: 10, height: 10 }),
    label(135, "while down, or beyond capacity"),
    element("line", { class: "capacity", x1: x + 325, x2: x + 345, y1: -4, y2: -4 }),
    label(350, "capacity"),
    element("circle", { class: "cleared", cx: x + 425, cy: -4, r: 4.5 }),
    label(435, "backlog cleared"),
    element("path", { class: "cleared", d: `M${x + 542} -9l8 5l-8 5z` }),
    label(555, "not yet cleared"),
  ];
}

function columnX(index: number): number {
  return WIDTH - MARGIN - (COLUMNS.length - 1 - index) * COLUMN_WIDTH;
}

function groupAt(y: number, children: string[]): string {
  return element("g", { transform: `translate(0 ${y})` }, ...children);
}
