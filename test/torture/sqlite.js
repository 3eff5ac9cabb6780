import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { pause, retryUntilSuccess } from "./polling.js";

/** Longer than the gateway waits for a lock, so that its writes fail rather than only stall. */
const LOCK_MS = 5500;

/**
 * Chooses a temporary SQLite file for this run. Returns functions that use its outbox as an
 * application would, and functions that inject database faults.
 */
export function startSqlite(signal) {
  const folder = mkdtempSync(join(tmpdir(), "reknock-torture-"));
  const location = join(folder, "reknock.db");

  async function withConnection(work) {
    // No busy timeout: the driver would wait by blocking this thread, which also runs the
    // receivers.
    const connection = new Sqlite(location, { timeout: 0 });
    try {
      return await work(connection);
    } finally {
      connection.close();
    }
  }

  function transact(work, endStatement = "commit") {
    return withConnection(async (connection) => {
      await retryUntilSuccess(() => connection.exec("begin immediate"), signal, 2);
      await work(connection);
      connection.exec(endStatement);
    });
  }

  const change = (statement) =>
    retryUntilSuccess(() => transact((it) => it.exec(statement)), signal);

  return {
    location,
    destroy: () => rmSync(folder, { recursive: true, force: true }),

    writeOutbox: (rows, endStatement) =>
      transact((connection) => insert(connection, rows), endStatement),
    countOutbox: () =>
      withConnection((connection) =>
        connection.prepare("select count(*) from outbox").pluck().get(),
      ),

    holdLock: () => transact(() => pause(LOCK_MS, signal)),
    breakInserts: (table) =>
      change(`create trigger broken before insert on ${table}
        begin select raise(abort, 'broken on purpose'); end`),
    restoreInserts: () => change("drop trigger broken"),
  };
}

function insert(connection, rows) {
  const statement = connection.prepare(
    `insert into outbox (type, payload, tenant, ordering_key, idempotency_key)
      values (?, ?, ?, ?, ?)`,
  );
  for (const { type, body, tenant, orderingKey, idempotencyKey } of rows) {
    statement.run(type, body, tenant ?? null, orderingKey ?? null, idempotencyKey);
  }
}
