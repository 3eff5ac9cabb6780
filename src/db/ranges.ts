import { type SelectQueryBuilder, sql } from "kysely";
import { invalidRequest, quote } from "../model/errors.ts";
import type { Listed, Range } from "../model/listing.ts";

/** The columns that a listing is ordered by. A position is their values, joined by "~". */
export interface RangeOrder<Row> {
  columns: (keyof Row & string)[];
  shape: RegExp;
}

export async function readRange<Tables, Table extends keyof Tables, Row, Item>(
  query: SelectQueryBuilder<Tables, Table, Row>,
  { limit, after, isAscending }: Range,
  { columns, shape }: RangeOrder<NoInfer<Row>>,
  toItem: (row: Row) => Item,
): Promise<Listed<Item>[]> {
  if (after !== undefined && !shape.test(after)) {
    throw invalidRequest(`iterator ${quote(after)} is not from this list. Pass one that it gave.`);
  }

  const references = columns.map((column) => sql.ref(column));
  let ranged = query.limit(limit);
  for (const column of references) ranged = ranged.orderBy(column, isAscending ? "asc" : "desc");
  if (after !== undefined) {
    const position = sql`(${sql.join(after.split("~"))})`;
    ranged = ranged.where(sql`(${sql.join(references)})`, isAscending ? ">" : "<", position);
  }

  return (await ranged.execute()).map((row) => ({
    position: columns.map((column) => row[column]).join("~"),
    item: toItem(row),
  }));
}
