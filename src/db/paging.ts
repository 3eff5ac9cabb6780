import { type SelectQueryBuilder, sql } from "kysely";
import { quote, ReknockError } from "../model/errors.ts";
import type { IdPrefix } from "../model/ids.ts";
import type { Page, PageQuery } from "../model/page.ts";

/** The column that a list is ordered by, and what its values look like. */
export interface Order<Row> {
  column: keyof Row & string;
  shape: RegExp;
}

export function byId(prefix: IdPrefix): Order<{ id: string }> {
  return { column: "id", shape: new RegExp(`^${prefix}_\\w+$`) };
}

export async function readPage<Tables, Table extends keyof Tables, Row, Item>(
  query: SelectQueryBuilder<Tables, Table, Row>,
  page: PageQuery,
  order: Order<NoInfer<Row>>,
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  return toPage(await paged(query, page, order).execute(), page, order, toItem);
}

/** Orders a query newest first from the cursor. One extra row is read, to tell if more follow. */
export function paged<Tables, Table extends keyof Tables, Row>(
  query: SelectQueryBuilder<Tables, Table, Row>,
  { limit, cursor }: PageQuery,
  { column, shape }: Order<NoInfer<Row>>,
): SelectQueryBuilder<Tables, Table, Row> {
  if (cursor !== undefined && !shape.test(cursor)) {
    throw new ReknockError(
      "invalid_request",
      `cursor ${quote(cursor)} is not from this list. Pass the nextCursor of the page before.`,
    );
  }
  const rest = cursor === undefined ? query : query.where(sql.ref(column), "<", cursor);
  return rest.orderBy(sql.ref(column), "desc").limit(limit + 1);
}

export function toPage<Row, Item>(
  rows: Row[],
  { limit }: PageQuery,
  { column }: Pick<Order<NoInfer<Row>>, "column">,
  toItem: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit).map(toItem), nextCursor: last ? String(last[column]) : null };
}
