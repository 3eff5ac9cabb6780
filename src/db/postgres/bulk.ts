import { LRUCache } from "lru-cache";
import { snakeCase } from "../column-names.ts";

// Rows are sent as one JSON parameter, so a batch costs a single `JSON.stringify`. Payloads are
// concatenated in one binary parameter, which needs no escaping.

/** The type of each column, by "table.column". */
export type ColumnTypes = Map<string, string>;

export const COLUMN_TYPES = `
  select relname || '.' || attname, format_type(atttypid, null)
  from pg_attribute join pg_class on pg_class.oid = attrelid
  where relnamespace = 'reknock'::regnamespace and relkind = 'r' and attnum > 0`;

const MAX_STATEMENTS = 100;

/** Builds the statements that insert or update many rows at once. */
export class BulkStatements {
  readonly #types: ColumnTypes;
  /** Both caches are keyed by the table and its fields, joined with commas. */
  readonly #inserts = new LRUCache<string, { text: string; binary: string | undefined }>({
    max: MAX_STATEMENTS,
    memoMethod: (names) => this.#composeInsert(names.split(",")),
  });
  readonly #updates = new LRUCache<string, string>({
    max: MAX_STATEMENTS,
    memoMethod: (names) => this.#composeUpdate(names.split(",")),
  });

  constructor(types: ColumnTypes) {
    this.#types = types;
  }

  insert(table: string, rows: object[]): [string, unknown[]] {
    const { text, binary } = this.#inserts.memo([table, ...Object.keys(rows[0] ?? {})].join());
    if (!binary) return [text, [JSON.stringify(rows)]];

    const values: Uint8Array[] = rows.map((row) => Reflect.get(row, binary));
    let end = 0;
    const located = rows.map((row, index) => {
      const start = end + 1;
      end += values[index]?.length ?? 0;
      return { ...row, [binary]: start, bytesEnd: end };
    });
    return [text, [JSON.stringify(located), Buffer.concat(values)]];
  }

  update(table: string, key: string, rows: object[]): [string, unknown[]] {
    const text = this.#updates.memo([table, key, ...Object.keys(rows[0] ?? {})].join());
    return [text, [JSON.stringify(rows), rows.map((row) => Reflect.get(row, key))]];
  }

  #composeInsert([table = "", ...fields]: string[]) {
    const binary = fields.find((field) => this.#typeOf(table, field) === "bytea");
    const plain = fields.filter((field) => field !== binary);
    const columns = plain.map(snakeCase);
    const values = plain.map((field) => `"${field}"`);
    const shape = plain.map((field) => `"${field}" ${this.#typeOf(table, field)}`);

    if (binary) {
      columns.push(snakeCase(binary));
      values.push(`substring($2::bytea from "${binary}" for "bytesEnd" - "${binary}" + 1)`);
      shape.push(`"${binary}" integer`, `"bytesEnd" integer`);
    }
    const text = `
      insert into ${snakeCase(table)} (${columns})
      select ${values} from json_to_recordset($1) as given (${shape})`;
    return { text, binary };
  }

  #composeUpdate([table = "", key = "", ...fields]: string[]): string {
    const shape = fields.map((field) => `"${field}" ${this.#typeOf(table, field)}`);
    const changes = fields
      .filter((field) => field !== key)
      .map((field) => `${snakeCase(field)} = given."${field}"`);
    const column = `${snakeCase(table)}.${snakeCase(key)}`;

    // The `any` repeats the join condition, so that the planner cannot choose a full table scan.
    return `
      update ${snakeCase(table)} set ${changes}
      from json_to_recordset($1) as given (${shape})
      where ${column} = given."${key}" and ${column} = any($2)`;
  }

  #typeOf(table: string, field: string): string | undefined {
    return this.#types.get(snakeCase(`${table}.${field}`));
  }
}
