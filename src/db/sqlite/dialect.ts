import { statfsSync } from "node:fs";
import { dirname } from "node:path";
import type { Database, Statement } from "better-sqlite3";
import { CamelCasePlugin, Kysely, SqliteDialect, sql } from "kysely";
import { LRUCache } from "lru-cache";
import { ReknockError } from "../../model/errors.ts";
import { formatSize } from "../../model/size.ts";
import { camelCase, snakeCase, toObjects } from "../column-names.ts";
import type { QueueRow, Stage } from "../rows/deliveries.ts";
import { QUEUE_COLUMNS } from "../rows/deliveries.ts";
import type { Tables } from "../tables.ts";
import type { DatabaseAccess, Dialect } from "../transaction.ts";

const MAX_STATEMENTS = 300;

export function connect(connection: Database, minFreeDiskBytes: number): DatabaseAccess {
  const statements = new LRUCache<string, Statement>({
    max: MAX_STATEMENTS,
    memoMethod: (text) => connection.prepare(text),
  });
  const prepare = (text: string) => statements.memo(text);
  const db = new Kysely<Tables>({
    dialect: new SqliteDialect({ database: { prepare, close: () => connection.close() } }),
    plugins: [new CamelCasePlugin()],
  });

  /** Statements that were written for PostgreSQL. */
  const translated = new LRUCache<string, { statement: Statement; fields: string[] }>({
    max: MAX_STATEMENTS,
    memoMethod(text) {
      const statement = connection.prepare(
        text.replace(/= any\((\$\d+)\)/g, "in (select value from json_each($1))"),
      );
      const columns = statement.reader ? statement.raw().columns() : [];
      return { statement, fields: columns.map(({ name }) => camelCase(name)) };
    },
  });

  function select<Row>(text: string, values: unknown[]): Row[] {
    const { statement, fields } = translated.memo(text);
    // A raw statement's rows are arrays.
    return toObjects(fields, statement.all(byNumber(values)) as unknown[][]);
  }

  // SQLite has no round trips, so a bulk write is one prepared statement run in a loop. Binding by
  // position takes half the time of binding by name.
  function runForEach(text: string, fields: string[], rows: object[]): void {
    const statement = prepare(text);
    for (const row of rows) statement.run(...fields.map((field) => Reflect.get(row, field)));
  }

  const dialect: Dialect = {
    select: async (text, values) => select(text, values),

    change: async (text, values) => void translated.memo(text).statement.run(byNumber(values)),

    async insert(table, rows) {
      if (!rows[0]) return;
      const fields = Object.keys(rows[0]);
      runForEach(inserts.memo([table, ...fields].join()), fields, rows);
    },

    async update(table, key, rows) {
      if (!rows[0]) return;
      const fields = [...Object.keys(rows[0]).filter((field) => field !== key), key];
      runForEach(updates.memo([table, ...fields].join()), fields, rows);
    },

    inList: (column, values) =>
      sql`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`,

    // Nothing needs locking, because SQLite runs one write transaction at a time.
    lockLanes: async (needed, wanted) => [...needed, ...wanted],
    tryLockTenants: async (names) => names,
    lockEncryptionKey: async () => {},

    readQueueRanges: async (ranges) =>
      ranges.flatMap(({ laneId, stage, dueBy, limit }) =>
        select<QueueRow>(rangeQuery(stage), [laneId, dueBy, limit]),
      ),

    assertRoom: () => assertFreeDisk(dirname(connection.name), minFreeDiskBytes),
  };
  return { db, dialect };
}

/** Insert statements, by the table and its fields joined with commas. */
const inserts = new LRUCache<string, string>({
  max: MAX_STATEMENTS,
  memoMethod(names) {
    const [table, ...columns] = snakeCase(names).split(",");
    return `insert into ${table} (${columns}) values (${columns.map(() => "?")})`;
  },
});

/** Update statements, keyed like `inserts`. The last field is the one that is matched. */
const updates = new LRUCache<string, string>({
  max: MAX_STATEMENTS,
  memoMethod(names) {
    const [table, ...columns] = snakeCase(names).split(",");
    const pairs = columns.map((column) => `${column} = ?`);
    return `update ${table} set ${pairs.slice(0, -1)} where ${pairs.at(-1)}`;
  },
});

/** The stage is a literal and the limit is `+$3`. Otherwise SQLite would replan on every run. */
function rangeQuery(stage: Stage): string {
  return `
    select ${QUEUE_COLUMNS} from delivery_queue
    where lane_id = $1 and stage = '${stage}' and due_at <= $2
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
