import { parentPort, workerData } from "node:worker_threads";
import type { Database } from "better-sqlite3";
import { codeOf, messageOf, ReknockError } from "../../model/errors.ts";
import type { Call, Committed, OperationTable } from "../engine.ts";
import { noEffects, operationRunner } from "../engine.ts";
import { assertCurrentFormat } from "../migrations/migrations.ts";
import type { DatabaseAccess } from "../transaction.ts";
import { connect } from "./dialect.ts";
import { formatReader, openForReading, openForWriting } from "./file.ts";
import type { LogMessage, Reply, Request, ThreadOptions } from "./messages.ts";
import { rewrite, shrinkStep } from "./shrink.ts";

/** The main function of a thread that owns one SQLite connection. It answers requests in order. */
export function serveOperations(operations: OperationTable): void {
  const server = new OperationServer(operations, workerData);
  let previous: Promise<unknown> = Promise.resolve();

  parentPort?.on("message", (request: Request) => {
    previous = previous.then(async () => parentPort?.postMessage(await server.answer(request)));
  });
}

class OperationServer {
  readonly #options: ThreadOptions;
  readonly #runOperation: ReturnType<typeof operationRunner>;
  // These three are set by the request `open`, which is always the first.
  #connection!: Database;
  #access!: DatabaseAccess;
  #readFormat!: () => number;

  constructor(operations: OperationTable, options: ThreadOptions) {
    this.#options = options;
    this.#runOperation = operationRunner(operations, options);
  }

  async answer(request: Request): Promise<Reply> {
    try {
      const committed =
        request.kind === "call"
          ? await this.#transact(request.call)
          : { value: this.#maintain(request), effects: noEffects() };
      return { kind: "done", committed };
    } catch (error) {
      return toReply(error);
    }
  }

  async #transact(call: Call): Promise<Committed> {
    const connection = this.#connection;
    connection.exec(call.mode === "write" ? "begin immediate" : "begin");
    try {
      assertCurrentFormat(this.#readFormat());
      const committed = await this.#runOperation(this.#access, call, Date.now());
      connection.exec("commit");
      return committed;
    } finally {
      if (connection.inTransaction) connection.exec("rollback");
    }
  }

  #maintain(request: Exclude<Request, { kind: "call" }>): unknown {
    switch (request.kind) {
      case "open":
        return this.#open();
      case "shrink":
        return shrinkStep(this.#connection, request.keptShare);
      case "rewrite":
        return rewrite(this.#connection);
      case "close":
        return void this.#connection.close();
    }
  }

  #open(): void {
    const { role, database, mustExist = false, minFreeDiskBytes } = this.#options;
    this.#connection =
      role === "writer" ? openForWriting(database, mustExist, log) : openForReading(database);
    this.#readFormat = formatReader(this.#connection);
    this.#access = connect(this.#connection, minFreeDiskBytes);
  }
}

function log(message: string): void {
  parentPort?.postMessage({ kind: "log", message } satisfies LogMessage);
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
