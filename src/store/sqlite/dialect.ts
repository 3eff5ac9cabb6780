import { statfsSync } from "node:fs";
import { dirname } from "node:path";
import type { Database, Statement } from "better-sqlite3";
import { CamelCasePlugin, CompiledQuery, Kysely, SqliteDialect, sql } from "kysely";
import { ReknockError } from "../../model/errors.ts";
import { formatSize } from "../../model/size.ts";
import { snakeCase } from "../column-names.ts";
import type { Dialect, Session } from "../session.ts";
import type { QueueRow, Tables } from "../tables.ts";

const MOST_STATEMENTS = 500;

const FRONT_OF_RANGE = `
  select * from queue where lane_id = ? and stage = ? and due_at <= ?
  order by due_at, delivery_id limit ?`;

export function connect(
  connection: Database,
  minFreeDiskBytes: number,
): Pick<Session, "db" | "dialect"> {
  // Overwrites what is deleted wherever that costs no further write.
  connection.pragma("secure_delete = fast");
  const prepare = cachedPrepare(connection);
  const db = new Kysely<Tables>({
    dialect: new SqliteDialect({ database: { prepare, close: () => connection.close() } }),
    plugins: [new CamelCasePlugin()],
  });

  // A call into SQLite has no round trip, so "bulk" is one prepared statement in a loop.
  function runForEach(rows: object[], toSql: (fields: string[]) => string): void {
    if (!rows[0]) return;
    const statement = prepare(toSql(Object.keys(rows[0])));
    for (const row of rows) statement.run(row);
  }

  const dialect: Dialect = {
    async insert(table, rows) {
      runForEach(rows, (fields) => {
        const values = fields.map((field) => `@${field}`);
        return `insert into ${snakeCase(table)} (${fields.map(snakeCase)}) values (${values})`;
      });
    },

    async update(table, key, rows) {
      runForEach(rows, (fields) => {
        const pair = (field: string) => `${snakeCase(field)} = @${field}`;
        const changes = fields.filter((field) => field !== key).map(pair);
        return `update ${snakeCase(table)} set ${changes} where ${pair(key)}`;
      });
    },

    among: (column, values) =>
      sql`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`,

    // A write transaction already excludes every other.
    lockLanes: async (needed, wanted) => [...needed, ...wanted],

    async frontOf(ranges) {
      const fronts: QueueRow[][] = [];
      for (const { laneId, stage, dueBy, limit } of ranges) {
        const query = CompiledQuery.raw(FRONT_OF_RANGE, [laneId, stage, dueBy, limit]);
        fronts.push((await db.executeQuery<QueueRow>(query)).rows);
      }
      return fronts.flat();
    },

    assertRoom: () => assertFreeDisk(dirname(connection.name), minFreeDiskBytes),
  };
  return { db, dialect };
}

function cachedPrepare(connection: Database): (text: string) => Statement {
  const statements = new Map<string, Statement>();
  return (text) => {
    if (statements.size > MOST_STATEMENTS) statements.clear();
    const statement = statements.get(text) ?? connection.prepare(text);
    statements.set(text, statement);
    return statement;
  };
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
