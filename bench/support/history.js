import { begin } from "../../dist/db/postgres/begin.js";
import { BulkStatements, COLUMN_TYPES } from "../../dist/db/postgres/bulk.js";
import { Connector } from "../../dist/db/postgres/connector.js";
import { accessFor } from "../../dist/db/postgres/dialect.js";
import { Pool } from "../../dist/db/postgres/pool.js";
import { connect } from "../../dist/db/sqlite/dialect.js";
import { openForWriting } from "../../dist/db/sqlite/file.js";
import { packPayload } from "../../dist/db/stored-payload.js";
import { newId } from "../../dist/model/ids.js";
import { PAYLOAD } from "./payload.js";

export const HISTORY_MS = 7 * 24 * 60 * 60 * 1000;

const BATCH = 5000;
const STORED_PAYLOAD = packPayload(PAYLOAD);
const NO_KEYS = { idempotencyKey: null, orderingKey: null };
const SUCCESS = { status: "succeeded", reason: null, lastStatusCode: 200, tookMs: 5 };

/**
 * Writes a week of finished deliveries directly into a stopped gateway's tables, each with a 1 KB
 * event and one attempt. `describe(n)` returns the nth delivery's destination, its outcome if the
 * delivery did not succeed, and its event's `keys` if that has any.
 */
export async function writeHistory(database, count, describe) {
  const startedAt = Date.now() - HISTORY_MS;
  const writer = database.startsWith("postgres")
    ? postgresWriter(database)
    : sqliteWriter(database);

  for (let first = 0; first < count; first += BATCH) {
    const rows = Array.from({ length: Math.min(BATCH, count - first) }, (_, index) => {
      const at = startedAt + Math.floor(((first + index) * HISTORY_MS) / count);
      return rowsOf({ type: "invoice.paid", ...SUCCESS, ...describe(first + index) }, at);
    });
    await writer.transact(async (dialect) => {
      for (const table of ["events", "deliveries", "attempts"]) {
        await dialect.insert(
          table,
          rows.map((row) => row[table]),
        );
      }
    });
  }
  await writer.close();
}

function rowsOf({ destination, type, status, reason, lastStatusCode, tookMs, keys }, createdAt) {
  const [eventId, id] = [newId("evt", createdAt), newId("dlv", createdAt)];
  const { tenant } = destination;
  const payload = {
    contentType: "application/json",
    size: PAYLOAD.length,
    payload: STORED_PAYLOAD,
  };
  const content = { ...NO_KEYS, ...keys, ...payload };
  const outcome = { status, reason, lastStatusCode, finishedAt: createdAt + tookMs };
  const route = { destinationId: destination.id, tenant, apiOnly: 1 };

  return {
    events: { id: eventId, tenant, source: "api", type, deliveries: 1, createdAt, ...content },
    deliveries: { id, eventId, eventType: type, attemptCount: 1, createdAt, ...route, ...outcome },
    attempts: {
      deliveryId: id,
      number: 1,
      startedAt: createdAt,
      durationMs: 5,
      statusCode: lastStatusCode,
      decision: "This attempt was written by a benchmark.",
    },
  };
}

function sqliteWriter(path) {
  const connection = openForWriting(path, true);
  const { dialect } = connect(connection, 0);
  return {
    async transact(work) {
      connection.exec("begin");
      await work(dialect);
      connection.exec("commit");
    },
    close: () => connection.close(),
  };
}

function postgresWriter(url) {
  const pool = new Pool(new Connector(url), 1);
  return {
    transact: (work) =>
      pool.transact(async (connection) => {
        await begin(connection, "write");
        const { rows } = await connection.prepared(COLUMN_TYPES, []);
        await work(accessFor(connection, new BulkStatements(new Map(rows))).dialect);
      }),
    async close() {
      // Do the work that autovacuum and checkpoints would have done during a real week.
      await pool.transact((connection) => connection.query("vacuum analyze"));
      await pool.transact((connection) => connection.query("checkpoint"));
      await pool.close();
    },
  };
}
