import { ReknockError } from "../../model/errors.ts";

export interface Column {
  name: string;
  /** PostgreSQL's name of the type, such as `bigint`. */
  type: string;
  /** The sequence that numbers the column, if one does. */
  sequence: string | null;
}

export interface Table {
  name: string;
  columns: Column[];
}

/** A row's values, in the order of its table's columns. Integers are text, so they stay exact. */
export type Row = (string | number | Buffer | null)[];

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function cannotCopy(because: string): ReknockError {
  return new ReknockError("invalid_configuration", `Cannot copy: ${because}`);
}
