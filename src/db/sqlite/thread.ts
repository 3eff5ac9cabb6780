import { parentPort } from "node:worker_threads";
import type { Database } from "better-sqlite3";
import { codeOf, messageOf, ReknockError } from "../../model/errors.ts";
import { freeBytes } from "../../model/free-bytes.ts";
import { loggerFrom } from "../../model/logger.ts";
import type { Call, Committed, OperationTable } from "../engine.ts";
import { noEffects, operationRunner } from "../engine.ts";
import { assertCurrentFormat } from "../migrations/migrations.ts";
import type { DatabaseAccess } from "../transaction.ts";
import { checkpoint } from "./checkpoint.ts";
import { connect } from "./dialect.ts";
import { formatReader, openForReading, openForWriting } from "./file.ts";
import { FileGuard } from "./file-guard.ts";
import { FileIdentity } from "./file-identity.ts";
import type { LogMessage, Reply, Request, ThreadOptions } from "./messages.ts";
import { checkForRescuedCopy } from "./rescue.ts";
import { rewrite, shrinkStep } from "./shrink.ts";
import { WalMonitor } from "./wal-monitor.ts";

const WATCH_INTERVAL_MS = 1000;

const logger = loggerFrom((level, fields, message) =>
  parentPort?.postMessage({ kind: "log", level, fields, message } satisfies LogMessage),
);

/** The main function of a thread that owns one SQLite connection. It answers requests in order. */
export function serveOperations(operations: OperationTable): void {
  const server = new OperationServer(operations);
  let previous: Promise<unknown> = Promise.resolve();

  parentPort?.on("message", (request: Request) => {
    previous = previous.then(async () => {
      const reply = await server.answer(request);
      parentPort?.postMessage(reply);
      freePayloadParts(request, reply);
    });
  });

  setInterval(() => {
    previous = previous.then(() => server.watchFiles());
  }, WATCH_INTERVAL_MS);
}

/** This thread's copies of the parts of a large payload would otherwise add up to its whole size. */
function freePayloadParts(request: Request, reply: Reply): void {
  if (request.kind !== "call" || reply.kind !== "done") return;
  for (const value of [...request.call.args, reply.committed.value]) {
    if (value instanceof Uint8Array) freeBytes(value);
  }
}

class OperationServer {
  readonly #operations: OperationTable;
  // These four are set by the request `open`, which is always the first.
  #runOperation!: ReturnType<typeof operationRunner>;
  #connection!: Database;
  #access!: DatabaseAccess;
  #readFormat!: () => number;
  /** Only the writer has these, and only while it is open. */
  #watchers: { guard: FileGuard; wal: WalMonitor } | null = null;

  constructor(operations: OperationTable) {
    this.#operations = operations;
  }

  async answer(request: Request): Promise<Reply> {
    try {
      if (request.kind !== "close") this.#watchers?.guard.assertInPlace();
      const committed =
        request.kind === "call"
          ? await this.#transact(request.call)
          : { value: this.#maintain(request), effects: noEffects() };
      return { kind: "done", committed };
    } catch (error) {
      return toReply(error);
    }
  }

  /** Finds lost files even when nothing is being written, and a log that keeps growing. */
  watchFiles(): void {
    try {
      if (this.#watchers?.guard.check() === null) this.#watchers.wal.check();
    } catch (error) {
      // A disk that fails here also fails the next write, which reports it.
      logger.debug({ cause: messageOf(error) }, "Checking the database's files failed");
    }
  }

  async #transact(call: Call): Promise<Committed> {
    const connection = this.#connection;
    connection.exec(call.mode === "write" ? "begin immediate" : "begin");
    try {
      assertCurrentFormat(this.#readFormat());
      const committed = await this.#runOperation(this.#access, call, Promise.resolve(Date.now()));
      connection.exec("commit");
      return committed;
    } finally {
      if (connection.inTransaction) connection.exec("rollback");
    }
  }

  #maintain(request: Exclude<Request, { kind: "call" }>): unknown {
    switch (request.kind) {
      case "open":
        return this.#open(request.options);
      case "shrink":
        return shrinkStep(this.#connection, request.keptShare);
      case "checkpoint":
        return checkpoint(this.#connection, request.mode);
      case "rewrite":
        return rewrite(this.#connection);
      case "check-files":
        // Every request to the writer begins with this check.
        return undefined;
      case "close":
        return this.#close();
    }
  }

  #open(options: ThreadOptions): void {
    const { role, database, minFreeDiskBytes } = options;
    this.#runOperation = operationRunner(this.#operations, options);
    this.#connection = role === "writer" ? this.#openWriter(options) : openForReading(database);
    this.#readFormat = formatReader(this.#connection);
    this.#access = connect(this.#connection, minFreeDiskBytes);
  }

  #openWriter({ database, mustExist = false }: ThreadOptions): Database {
    checkForRescuedCopy(database, logger);

    const connection = openForWriting(database, mustExist, (message) => logger.info({}, message));
    const identity = new FileIdentity(database);
    this.#watchers = {
      guard: new FileGuard(connection, identity, logger),
      wal: new WalMonitor(connection, identity.walPath, logger),
    };
    return connection;
  }

  #close(): void {
    // Closing frees a deleted file for good, so this is the last chance to save its data.
    this.#watchers?.guard.check(0);
    this.#watchers = null;
    this.#connection.close();
  }
}

function toReply(error: unknown): Reply {
  const refusal = error instanceof ReknockError ? error : asOutage(error);
  if (refusal)
    return { kind: "refused", refusal: { code: refusal.code, message: refusal.message } };

  const stack = error instanceof Error ? error.stack : undefined;
  return { kind: "failed", message: messageOf(error), stack };
}

function asOutage(error: unknown): ReknockError | null {
  const code = codeOf(error);
  if (code === "SQLITE_FULL") {
    const message =
      "The database's disk is full, so nothing was stored. Free some space, then retry.";
    return new ReknockError("store_full", message);
  }
  if (/^SQLITE_(IOERR|BUSY|LOCKED|READONLY|CANTOPEN|NOMEM|PROTOCOL)/.test(code)) {
    return new ReknockError(
      "store_unavailable",
      `The database cannot be used just now (${messageOf(error)}). ` +
        "Check that its disk has room and that no other program holds it, then retry.",
    );
  }
  return null;
}
