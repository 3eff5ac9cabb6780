import { CamelCasePlugin, Kysely, PostgresDialect, type PostgresPoolClient, sql } from "kysely";
import { LRUCache } from "lru-cache";
import { camelCase, toObjects } from "../column-names.ts";
import type { QueueRow } from "../rows/deliveries.ts";
import { QUEUE_COLUMNS } from "../rows/deliveries.ts";
import type { Tables } from "../tables.ts";
import type { DatabaseAccess, Dialect } from "../transaction.ts";
import type { BulkStatements } from "./bulk.ts";
import type { Connection } from "./connection.ts";

const LOCK_LANES = `
  with
    needed as (select id from destination_lanes where id = any($1) order by id for no key update),
    wanted as (select id from destination_lanes where id = any($2) for no key update skip locked)
  select id from needed union all select id from wanted`;

/** Not a lock on the tenant's row, which accepting and editing hold until they commit. */
const TRY_LOCK_TENANTS = `
  select name from unnest($1::text[]) as name
  where pg_try_advisory_xact_lock(hashtextextended('reknock tenant ' || name, 0))`;

const LOCK_ENCRYPTION_KEY = {
  shared: "select pg_advisory_xact_lock_shared(hashtextextended('reknock encryption key', 0))",
  exclusive: "select pg_advisory_xact_lock(hashtextextended('reknock encryption key', 0))",
};

const QUEUE_RANGES = `
  select queued.*
  from unnest($1::bigint[], $2::text[], $3::bigint[], $4::bigint[])
    as range (lane_id, stage, due_by, most)
  cross join lateral (
    select ${QUEUE_COLUMNS} from delivery_queue
    where lane_id = range.lane_id and stage = range.stage and due_at <= range.due_by
    order by due_at, delivery_id limit range.most
  ) as queued`;

const fieldNames = new LRUCache<string, string>({ max: 1000, memoMethod: camelCase });

export function accessFor(connection: Connection, bulk: BulkStatements): DatabaseAccess {
  const query = (text: string, values: unknown[]) => connection.query(text, values);
  // Kysely's type also asks for cursors, which it uses only to stream.
  const pinned = { query, release() {} } as unknown as PostgresPoolClient;
  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({ pool: { connect: async () => pinned, async end() {} } }),
    plugins: [new CamelCasePlugin()],
  });
  return { db, dialect: dialectOf(connection, bulk) };
}

function dialectOf(connection: Connection, bulk: BulkStatements): Dialect {
  async function select<Row>(text: string, values: unknown[]): Promise<Row[]> {
    const { fields, rows } = await connection.prepared(text, values);
    const names = fields.map(({ name }) => fieldNames.memo(name));
    return toObjects(names, rows);
  }

  return {
    select,

    change: async (text, values) => connection.post(text, values),

    async insert(table, rows) {
      if (rows.length > 0) connection.post(...bulk.insert(table, rows));
    },

    async update(table, key, rows) {
      if (rows.length > 0) connection.post(...bulk.update(table, key, rows));
    },

    inList: (column, values) => sql`${sql.ref(column)} = any(${values})`,

    async lockLanes(needed, wanted) {
      const rows = await select<{ id: number }>(LOCK_LANES, [needed, wanted]);
      return rows.map(({ id }) => id);
    },

    async tryLockTenants(names) {
      const rows = await select<{ name: string }>(TRY_LOCK_TENANTS, [names]);
      return rows.map(({ name }) => name);
    },

    lockEncryptionKey: async (mode) => connection.post(LOCK_ENCRYPTION_KEY[mode], []),

    async readQueueRanges(ranges) {
      if (ranges.length === 0) return [];
      const fields = ["laneId", "stage", "dueBy", "limit"] as const;
      const columns = fields.map((field) => ranges.map((range) => range[field]));
      return select<QueueRow>(QUEUE_RANGES, columns);
    },

    // The server's free space is unknown here. On a full disk the write itself fails.
    assertRoom() {},
  };
}
