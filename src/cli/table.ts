import { printable } from "../model/errors.ts";

export interface TableOptions {
  /** The alignment of each column. Default: left. */
  align?: readonly ("left" | "right")[];
}

/**
 * Formats aligned columns under an underlined header, with no newline at the end. Control
 * characters in cells are escaped.
 */
export function formatTable(
  header: string[],
  cells: string[][],
  { align = [] }: TableOptions = {},
): string {
  const rows = cells.map((row) => row.map(printable));
  const widths = header.map((title, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), title.length),
  );
  const rule = widths.map((width) => "-".repeat(width));

  const formatRow = (row: string[]) =>
    widths
      .map((width, column) => {
        const cell = row[column] ?? "";
        return align[column] === "right" ? cell.padStart(width) : cell.padEnd(width);
      })
      .join("  ")
      .trimEnd();

  return [header, rule, ...rows].map(formatRow).join("\n");
}
