import { isAsyncFunction, isPromise } from "node:util/types";
import { assertThat } from "../option-checks.ts";
import { configureStore, type Outcome, type Store, type StoreOptions } from "./store.ts";

/** The part of a better-sqlite3 `Database` that the store uses. */
export interface SqliteConnection {
  readonly inTransaction: boolean;
  exec(sql: string): unknown;
  prepare(sql: string): {
    get(parameters: object): unknown;
    run(parameters: object): { changes: number };
  };
  transaction(run: () => Outcome): { immediate(): Outcome };
}

/**
 * Collects a handler's writes, which run in one synchronous transaction after the handler returns.
 * A transaction left open across an `await` would include whatever else the application wrote on
 * that connection meanwhile, and would block every other connection.
 */
export interface SqliteTransaction {
  /** `write` may read, write and throw, but not `await`. */
  add(write: () => unknown): void;
}

type Write = () => unknown;

const CREATE = `
  create table if not exists reknock_received (
    scope text not null,
    id text not null,
    expires_at integer not null,
    primary key (scope, id)
  ) without rowid;
  create index if not exists reknock_received_expiry on reknock_received (expires_at)`;

const FIND = `
  select 1 from reknock_received where scope = :scope and id = :id and expires_at > :now`;

const RECORD = `
  insert into reknock_received (scope, id, expires_at) values (:scope, :id, :expiresAt)
  on conflict (scope, id) do update set expires_at = :expiresAt where expires_at <= :now`;

/** Each insert also deletes several expired records, so the table shrinks without a timer. */
const PRUNE = `
  delete from reknock_received where (scope, id) in (
    select scope, id from reknock_received where expires_at <= :now limit 20
  )`;

const NOT_SYNCHRONOUS =
  "transaction.add takes a synchronous function. Await in the handler first, then add the writes.";

/** Keeps its records in the table `reknock_received`, which it creates. */
export function sqliteStore(
  database: SqliteConnection,
  options: StoreOptions = {},
): Store<SqliteTransaction> {
  assertThat(
    typeof database?.transaction === "function",
    "sqliteStore takes an open better-sqlite3 Database.",
  );
  const { scope, retentionMs } = configureStore(options);

  database.exec(CREATE);
  const find = database.prepare(FIND);
  const record = database.prepare(RECORD);
  const prune = database.prepare(PRUNE);

  function apply(id: string, writes: Write[]): Outcome {
    const now = Date.now();

    // Another process may have handled the event while the handler ran in this process.
    if (record.run({ scope, id, now, expiresAt: now + retentionMs }).changes === 0) {
      return "duplicate";
    }

    for (const write of writes) {
      const result = write();
      if (isPromise(result)) throw asyncWriteError(result);
    }
    prune.run({ now });
    return "handled";
  }

  return {
    async once(id, work) {
      if (find.get({ scope, id, now: Date.now() })) return "duplicate";

      const writes = await collectWrites(work);
      if (database.inTransaction) {
        throw new Error(
          "The connection is inside a transaction that could still roll back this event after " +
            "it was acknowledged. Do not keep one open across an await; use transaction.add.",
        );
      }
      return database.transaction(() => apply(id, writes)).immediate();
    },
  };
}

async function collectWrites(
  work: (transaction: SqliteTransaction) => Promise<void>,
): Promise<Write[]> {
  const writes: Write[] = [];
  let isOpen = true;

  function add(write: Write): void {
    if (!isOpen) throw new Error("transaction.add was called after the handler had returned.");
    assertThat(typeof write === "function" && !isAsyncFunction(write), NOT_SYNCHRONOUS);
    writes.push(write);
  }

  try {
    await work({ add });
    return writes;
  } finally {
    isOpen = false;
  }
}

function asyncWriteError(promise: Promise<unknown>): TypeError {
  // Nothing awaits the promise, so an unhandled rejection would end the process.
  promise.catch(() => {});
  return new TypeError(NOT_SYNCHRONOUS);
}
