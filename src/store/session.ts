import type { Expression, Insertable, Kysely, Selectable, SqlBool } from "kysely";
import type { Rules } from "../policy/rules.ts";
import type { News } from "./news.ts";
import type { QueueRow, Stage, Tables } from "./tables.ts";
import type { Vault } from "./vault.ts";

/** One transaction, as a store operation sees it. */
export interface Session {
  db: Kysely<Tables>;
  dialect: Dialect;
  /** By the database's clock, so that workers on different hosts agree. */
  now: number;
  /** The rules of a destination, from the JSON of its configuration. */
  rulesOf(config: string): Rules;
  vault: Vault;
  /** The tenant that a portal token confines this transaction to. See `visibility.ts`. */
  portal: string | null;
  /** Filled in by the operation, and published once it has committed. */
  news: News;
}

/** The statements that cannot be written once for every engine. */
export interface Dialect {
  /**
   * A statement of the hot path, prepared once. Its text is PostgreSQL's, of which SQLite gets
   * `$1` and `= any($1)` translated. Statements run in the order of the calls, awaited or not.
   */
  select<Row>(text: string, values: unknown[]): Promise<Row[]>;

  /** The same for one with no result. Like the next two, it may report its failure only later. */
  change(text: string, values: unknown[]): Promise<void>;

  /** Many rows, in a statement whose text does not depend on how many. */
  insert<Table extends keyof Tables>(
    table: Table,
    rows: Insertable<Tables[Table]>[],
  ): Promise<void>;

  /** Sets each row's other fields where its `key` matches. All rows have the same fields. */
  update<Table extends keyof Tables>(
    table: Table,
    key: keyof Tables[Table] & string,
    rows: Partial<Selectable<Tables[Table]>>[],
  ): Promise<void>;

  /** `column in (…values)`, with a single parameter. */
  among(column: string, values: readonly (string | number)[]): Expression<SqlBool>;

  /** Waits for the `needed` lanes, in order of id, and takes those of `wanted` that are free. */
  lockLanes(needed: number[], wanted: number[]): Promise<number[]>;

  /** The front of each range, in order of due time. The cost does not depend on the backlog. */
  frontOf(ranges: QueueRange[]): Promise<QueueRow[]>;

  /** Throws `store_full` when new events must be turned away. */
  assertRoom(): void;
}

export interface QueueRange {
  laneId: number;
  stage: Stage;
  dueBy: number;
  limit: number;
}

export const ANY_TIME = Number.MAX_SAFE_INTEGER;
