import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { pause, persist } from "./patience.js";

/** Longer than the gateway waits for a lock, so that its writes fail rather than only stall. */
const LOCK_MS = 5500;

/** A database file, and what an application or a fault does to it from outside. */
export function startSqlite(signal) {
  const folder = mkdtempSync(join(tmpdir(), "reknock-torture-"));
  const location = join(folder, "reknock.db");

  async function connected(work) {
    // The driver would wait for a lock by blocking this thread, and the receivers with it.
    const connection = new Sqlite(location, { timeout: 0 });
    try {
      return await work(connection);
    } finally {
      connection.close();
    }
  }

  function transact(work, ending = "commit") {
    return connected(async (connection) => {
      await persist(() => connection.exec("begin immediate"), signal, 2);
      await work(connection);
      connection.exec(ending);
    });
  }

  const change = (statement) => persist(() => transact((it) => it.exec(statement)), signal);

  return {
    location,
    destroy: () => rmSync(folder, { recursive: true, force: true }),

    writeOutbox: (rows, ending) => transact((connection) => insert(connection, rows), ending),
    countOutbox: () =>
      connected((connection) => connection.prepare("select count(*) from outbox").pluck().get()),

    holdLock: () => transact(() => pause(LOCK_MS, signal)),
    breakInserts: (table) =>
      change(`create trigger broken before insert on ${table}
        begin select raise(abort, 'broken on purpose'); end`),
    mendInserts: () => change("drop trigger broken"),
  };
}

function insert(connection, rows) {
  const statement = connection.prepare(
    "insert into outbox (type, payload, ordering_key, idempotency_key) values (?, ?, ?, ?)",
  );
  for (const { type, body, orderingKey, idempotencyKey } of rows) {
    statement.run(type, body, orderingKey ?? null, idempotencyKey);
  }
}
