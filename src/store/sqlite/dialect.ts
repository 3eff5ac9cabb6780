import { statfsSync } from "node:fs";
import { dirname } from "node:path";
import type { Database } from "better-sqlite3";
import { CamelCasePlugin, Kysely, SqliteDialect, sql } from "kysely";
import { ReknockError } from "../../model/errors.ts";
import { memoise } from "../../model/memo.ts";
import { formatSize } from "../../model/size.ts";
import { camelCase, snakeCase, toObjects } from "../column-names.ts";
import type { Dialect, Session } from "../session.ts";
import type { QueueRow, Stage, Tables } from "../tables.ts";

const MOST_STATEMENTS = 300;

export function connect(
  connection: Database,
  minFreeDiskBytes: number,
): Pick<Session, "db" | "dialect"> {
  const prepare = memoise((text) => connection.prepare(text), MOST_STATEMENTS);
  const db = new Kysely<Tables>({
    dialect: new SqliteDialect({ database: { prepare, close: () => connection.close() } }),
    plugins: [new CamelCasePlugin()],
  });

  const preparePortable = memoise((text) => {
    const statement = connection.prepare(
      text.replace(/= any\((\$\d+)\)/g, "in (select value from json_each($1))"),
    );
    const columns = statement.reader ? statement.raw().columns() : [];
    return { statement, fields: columns.map(({ name }) => camelCase(name)) };
  });

  function select<Row>(text: string, values: unknown[]): Row[] {
    const { statement, fields } = preparePortable(text);
    // A raw statement's rows are arrays.
    return toObjects(fields, statement.all(byNumber(values)) as unknown[][]);
  }

  // A call into SQLite has no round trip, so "bulk" is one prepared statement in a loop. Binding by
  // position takes half the time of binding by name.
  function runForEach(text: string, fields: string[], rows: object[]): void {
    const statement = prepare(text);
    for (const row of rows) statement.run(...fields.map((field) => Reflect.get(row, field)));
  }

  const dialect: Dialect = {
    select: async (text, values) => select(text, values),

    change: async (text, values) => void preparePortable(text).statement.run(byNumber(values)),

    async insert(table, rows) {
      if (!rows[0]) return;
      const fields = Object.keys(rows[0]);
      runForEach(insertOf([table, ...fields].join()), fields, rows);
    },

    async update(table, key, rows) {
      if (!rows[0]) return;
      const fields = [...Object.keys(rows[0]).filter((field) => field !== key), key];
      runForEach(updateOf([table, ...fields].join()), fields, rows);
    },

    among: (column, values) =>
      sql`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`,

    // A write transaction already excludes every other.
    lockLanes: async (needed, wanted) => [...needed, ...wanted],

    frontOf: async (ranges) =>
      ranges.flatMap(({ laneId, stage, dueBy, limit }) =>
        select<QueueRow>(frontOfRange(stage), [laneId, dueBy, limit]),
      ),

    assertRoom: () => assertFreeDisk(dirname(connection.name), minFreeDiskBytes),
  };
  return { db, dialect };
}

/** Both are keyed by the table and its fields. An update's last field is the one it matches on. */
const insertOf = memoise((names) => {
  const [table, ...columns] = snakeCase(names).split(",");
  return `insert into ${table} (${columns}) values (${columns.map(() => "?")})`;
});

const updateOf = memoise((names) => {
  const [table, ...columns] = snakeCase(names).split(",");
  const pairs = columns.map((column) => `${column} = ?`);
  return `update ${table} set ${pairs.slice(0, -1)} where ${pairs.at(-1)}`;
});

/** SQLite would plan it again at each run if the stage, or a bare limit, were a parameter. */
function frontOfRange(stage: Stage): string {
  return `
    select * from queue where lane_id = $1 and stage = '${stage}' and due_at <= $2
    order by due_at, delivery_id limit +$3`;
}

/** To SQLite, `$1` is a parameter with the name "1". */
function byNumber(values: unknown[]): Record<number, unknown> {
  const named: Record<number, unknown> = {};
  for (const [index, value] of values.entries()) {
    named[index + 1] = Array.isArray(value) ? JSON.stringify(value) : value;
  }
  return named;
}

function assertFreeDisk(folder: string, minBytes: number): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize >= minBytes) return;

  throw new ReknockError(
    "store_full",
    `The database's disk has ${formatSize(bavail * bsize)} free, less than --min-free-disk ` +
      `(${formatSize(minBytes)}), so new events are refused. Free some space, then send again.`,
  );
}
