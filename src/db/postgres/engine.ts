import { codeOf } from "../../model/errors.ts";
import type { Logger } from "../../model/logger.ts";
import type { Call, Committed, Engine, EngineOptions, OperationTable } from "../engine.ts";
import { operationRunner } from "../engine.ts";
import type { UpgradeLog } from "../migrations/migrations.ts";
import { logUpgraded } from "../migrations/migrations.ts";
import type { DatabaseAccess } from "../transaction.ts";
import { begin, STATEMENT_TIMEOUT_MS } from "./begin.ts";
import { BulkStatements, COLUMN_TYPES, type ColumnTypes } from "./bulk.ts";
import type { Connection } from "./connection.ts";
import { Connector } from "./connector.ts";
import { accessFor } from "./dialect.ts";
import { migrate } from "./migrate.ts";
import { Pool } from "./pool.ts";
import { explainStartError } from "./start-errors.ts";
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
  const connector = new Connector(options.database, logger);
  const bulk = new BulkStatements(await prepare(connector, options.mustExist ?? false, log));
  const accesses = new WeakMap<Connection, DatabaseAccess>();

  // Neither slow reads nor strangers' lookups can take the connections that deliveries need.
  const urgent = new Pool(connector, 6, STATEMENT_TIMEOUT_MS + 5000);
  const browsing = new Pool(connector, 3, STATEMENT_TIMEOUT_MS + 5000);
  const lookups = new Pool(connector, 2, STATEMENT_TIMEOUT_MS + 5000);
  const pools = { write: urgent, poll: urgent, browse: browsing, lookup: lookups };
  const runOperation = operationRunner(operations, options);
  const notifier = new WorkNotifier(connector);
  const vacuum = new QueueVacuum(browsing);

  function runOnce(call: Call): Promise<Committed> {
    return pools[call.mode].transact(async (connection) => {
      const access = accesses.get(connection) ?? accessFor(connection, bulk);
      accesses.set(connection, access);
      return runOperation(access, call, begin(connection, call.mode));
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
async function prepare(
  connector: Connector,
  mustExist: boolean,
  log: UpgradeLog,
): Promise<ColumnTypes> {
  const pool = new Pool(connector, 1);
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
    throw explainStartError(error);
  } finally {
    await pool.close();
  }
}
