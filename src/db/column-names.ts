// Converts between camelCase fields and snake_case columns, for statements that bypass Kysely.

/** A table's or column's name in the database. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function camelCase(column: string): string {
  return column.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
}

export function toObjects<Row>(fields: string[], rows: unknown[][]): Row[] {
  return rows.map((values) => {
    const row: Record<string, unknown> = {};
    for (const [index, field] of fields.entries()) row[field] = values[index];
    // The statement's caller names the type of its rows.
    return row as Row;
  });
}
