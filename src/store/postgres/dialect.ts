import { CompiledQuery, type Kysely, sql } from "kysely";
import { snakeCase } from "../column-names.ts";
import type { Dialect } from "../session.ts";
import type { QueueRow, Tables } from "../tables.ts";
import { bulkInsert, bulkUpdate } from "./bulk.ts";

const LOCK_LANES = `
  with needed as (select id from lanes where id = any($1) order by id for no key update),
       wanted as (select id from lanes where id = any($2) for no key update skip locked)
  select id from needed union all select id from wanted`;

const FRONT_OF_RANGES = `
  select front.*
  from unnest($1::bigint[], $2::text[], $3::bigint[], $4::bigint[])
    as range (lane_id, stage, due_by, most)
  cross join lateral (
    select * from queue
    where lane_id = range.lane_id and stage = range.stage and due_at <= range.due_by
    order by due_at, delivery_id limit range.most
  ) as front`;

export function postgresDialect(db: Kysely<Tables>): Dialect {
  async function run<Row>(text: string, parameters: unknown[]): Promise<Row[]> {
    return (await db.executeQuery<Row>(CompiledQuery.raw(text, parameters))).rows;
  }

  return {
    async insert(table, rows) {
      if (rows.length > 0) await run(...bulkInsert(snakeCase(table), rows));
    },

    async update(table, key, rows) {
      if (rows.length > 0) await run(...bulkUpdate(snakeCase(table), key, rows));
    },

    among: (column, values) => sql`${sql.ref(column)} = any(${values})`,

    async lockLanes(needed, wanted) {
      const rows = await run<{ id: number }>(LOCK_LANES, [needed, wanted]);
      return rows.map(({ id }) => id);
    },

    async frontOf(ranges) {
      if (ranges.length === 0) return [];
      const fields = ["laneId", "stage", "dueBy", "limit"] as const;
      const columns = fields.map((field) => ranges.map((range) => range[field]));
      return run<QueueRow>(FRONT_OF_RANGES, columns);
    },

    // The server's disk cannot be seen from here. When it is full, the write itself says so.
    assertRoom() {},
  };
}
