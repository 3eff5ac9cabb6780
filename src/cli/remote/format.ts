import { formatTable } from "../table.ts";

type Cell = string | number | null;

/** Each column's title, and how to fill it. */
export type Columns<Item> = Record<string, (item: Item) => Cell>;

/** Columns of numbers are aligned right. */
export function table<Item>(columns: Columns<Item>, items: Item[]): string[] {
  const readers = Object.values(columns);
  const rows = items.map((item) => readers.map((read) => read(item)));
  const align = readers.map((_, column) =>
    rows.some((row) => typeof row[column] === "number") ? "right" : "left",
  );

  const cells = rows.map((row) => row.map(toText));
  return formatTable(Object.keys(columns), cells, { align }).split("\n");
}

/** Formats one label and value per line, and leaves out empty values. */
export function formatFields(values: Record<string, Cell>): string[] {
  const given = Object.entries(values).filter(([, value]) => value !== null && value !== "");
  const width = Math.max(...given.map(([label]) => label.length));
  return given.map(([label, value]) => `${label.padEnd(width)}  ${toText(value)}`);
}

export function formatPairs(values: object): string {
  return Object.entries(values)
    .filter(([, value]) => value !== null && String(value) !== "")
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function pluralize(count: number, noun: string): string {
  return `${formatCount(count)} ${count === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
}

/** Drops the fraction of a second. The result is still valid input for `--since`. */
export function formatTimestamp(time: string | null): string | null {
  return time?.replace(/\.\d+Z$/, "Z") ?? null;
}

/** The start of a text, on one line. */
export function truncate(text: string, length = 60): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > length ? `${line.slice(0, length).toWellFormed()}…` : line;
}

function toText(cell: Cell): string {
  return typeof cell === "number" ? formatCount(cell) : (cell ?? "-");
}
