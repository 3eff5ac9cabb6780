import { snakeCase } from "../column-names.ts";

/** Rows travel as JSON. Bytes travel end to end in a binary parameter, which needs no escaping. */
export function bulkInsert(table: string, rows: object[]): [string, unknown[]] {
  const fields = Object.keys(rows[0] ?? {});
  const binary = fields.find((field) => Reflect.get(rows[0] ?? {}, field) instanceof Uint8Array);
  const plain = fields.filter((field) => field !== binary);
  const columns = plain.map(snakeCase);
  const given = `json_populate_recordset(null::${table}, $1)`;
  if (!binary) {
    return [
      `insert into ${table} (${columns}) select ${columns} from ${given}`,
      [toJson(rows, plain)],
    ];
  }

  const values: Uint8Array[] = rows.map((row) => Reflect.get(row, binary));
  const offsets = [1];
  for (const { length } of values) offsets.push((offsets.at(-1) ?? 1) + length);
  return [
    `insert into ${table} (${columns}, ${snakeCase(binary)})
     select ${columns}, substring($2::bytea from start for next - start)
     from ${given} with ordinality,
       lateral (values (($3::integer[])[ordinality], ($3::integer[])[ordinality + 1]))
         as slice (start, next)`,
    [toJson(rows, plain), Buffer.concat(values), offsets],
  ];
}

export function bulkUpdate(table: string, key: string, rows: object[]): [string, unknown[]] {
  const fields = Object.keys(rows[0] ?? {});
  const changed = fields.filter((field) => field !== key).map(snakeCase);
  const column = snakeCase(key);

  // The `any` repeats the join, so that no estimate can lead the planner to read the whole table.
  return [
    `update ${table} set ${changed.map((name) => `${name} = given.${name}`)}
     from json_populate_recordset(null::${table}, $1) as given
     where ${table}.${column} = given.${column} and ${table}.${column} = any($2)`,
    [toJson(rows, fields), rows.map((row) => Reflect.get(row, key))],
  ];
}

function toJson(rows: object[], fields: string[]): string {
  const names = fields.map((field) => [field, snakeCase(field)] as const);
  return JSON.stringify(
    rows.map((row) => {
      const record: Record<string, unknown> = {};
      for (const [field, column] of names) record[column] = Reflect.get(row, field);
      return record;
    }),
  );
}
