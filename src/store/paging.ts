import { quote, ReknockError } from "../model/errors.ts";
import type { Page } from "../model/page.ts";

/** Makes a page from rows that were fetched with a limit of one more than `limit`. */
export function toPage<Row, Item>(
  rows: Row[],
  limit: number,
  cursorOf: (row: Row) => string,
  toItem: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit).map(toItem), nextCursor: last ? cursorOf(last) : null };
}

export function checkedCursor(cursor: string, shape: RegExp): string {
  if (shape.test(cursor)) return cursor;
  throw new ReknockError(
    "invalid_request",
    `cursor ${quote(cursor)} is not from this list. Pass the nextCursor of the page before.`,
  );
}
