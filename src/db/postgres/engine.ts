import { codeOf, messageOf, printable, ReknockError } from "../../model/errors.ts";
import type { Logger } from "../../model/logger.ts";
import type { Call, Committed, Engine, EngineOptions, OperationTable } from "../engine.ts";
import { operationRunner } from "../engine.ts";
import type { UpgradeLog } from "../migrations/migrations.ts";
import { logUpgraded } from "../migrations/migrations.ts";
import type { DatabaseAccess } from "../transaction.ts";
import { begin, STATEMENT_TIMEOUT_MS } from "./begin.ts";
import { BulkStatements, COLUMN_TYPES, type ColumnTypes } from "./bulk.ts";
import type { Connection } from "./connection.ts";
import { accessFor } from "./dialect.ts";
import { migrate } from "./migrate.ts";
import { Pool } from "./pool.ts";
import { QueueVacuum } from "./vacuum.ts";
import { WorkNotifier } from "./work-notifier.ts";

/** The SQLSTATEs of a lost race, which is retried: duplicate key, serialisation, deadlock. */
const CONFLICTS = ["23505", "40001", "40P01"];
const MAX_TRIES = 20;

export async function openPostgres(
  operations: OperationTable,
  options: EngineOptions,
  logger: Logger,
): Promise<Engine> {
  const log = (message: string) => logger.info({}, message);
  const { database: url } = options;
  const bulk = new BulkStatements(await prepare(url, options.mustExist ?? false, log));
  const accesses = new WeakMap<Connection, DatabaseAccess>();

  // Neither slow reads nor strangers' lookups can take the connections that deliveries need.
  const urgent = new Pool(url, 6, STATEMENT_TIMEOUT_MS + 5000);
  const browsing = new Pool(url, 3, STATEMENT_TIMEOUT_MS + 5000);
  const lookups = new Pool(url, 2, STATEMENT_TIMEOUT_MS + 5000);
  const pools = { write: urgent, poll: urgent, browse: browsing, lookup: lookups };
  const runOperation = operationRunner(operations, options);
  const notifier = new WorkNotifier(url);
  const vacuum = new QueueVacuum(browsing);

  function runOnce(call: Call): Promise<Committed> {
    return pools[call.mode].transact(async (connection) => {
      const access = accesses.get(connection) ?? accessFor(connection, bulk);
      accesses.set(connection, access);
      return runOperation(access, call, await begin(connection, call.mode));
    });
  }

  return {
    async run(call) {
      const committed = await retryConflicts(() => runOnce(call));
      notifier.announce(committed.effects.laneIds);
      vacuum.noteAttempts(committed.effects.attempts.length);
      return committed;
    },

    listen: (onWork) => notifier.listen(onWork),
    async close() {
      await Promise.all([urgent.close(), browsing.close(), lookups.close(), notifier.close()]);
    },
  };
}

async function retryConflicts<Value>(transact: () => Promise<Value>): Promise<Value> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await transact();
    } catch (error) {
      if (!CONFLICTS.includes(codeOf(error)) || tries === MAX_TRIES) throw error;
    }
  }
}

/** Migrates the database, and reads the types of its columns. */
async function prepare(url: string, mustExist: boolean, log: UpgradeLog): Promise<ColumnTypes> {
  const pool = new Pool(url, 1);
  try {
    // A migration can deadlock with the transactions of an older process that is still running.
    const { formatBefore, rows } = await retryConflicts(() =>
      pool.transact(async (connection) => {
        const formatBefore = await migrate(connection, mustExist, log);
        const { rows } = await connection.prepared(COLUMN_TYPES, []);
        return { formatBefore, rows };
      }),
    );
    logUpgraded(formatBefore, log);
    return new Map(rows.map(([column, type]) => [String(column), String(type)]));
  } catch (error) {
    if (error instanceof ReknockError && error.code === "invalid_configuration") throw error;

    // The URL stays out of the message, because it may hold a password.
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    throw new ReknockError(
      "invalid_configuration",
      `Cannot use PostgreSQL: ${printable(messageOf(cause))}. ${remedyFor(codeOf(cause))}`,
    );
  } finally {
    await pool.close();
  }
}

function remedyFor(code: string): string {
  if (code === "ERR_INVALID_URL") {
    return "Write --database as postgres://user:password@host:5432/name, with any of @ : / # ? in the password percent-encoded.";
  }
  if (code.startsWith("28")) return "Check the user and the password in --database.";
  if (code === "3D000") return "Create that database, or correct its name in --database.";
  if (code === "42501") return 'Let the user create the schema "reknock", or make it its owner.';
  if (code === "42P07") return 'Something else uses the schema "reknock". Use another database.';
  return "Check that the server is running, and its host, port and password in --database.";
}
