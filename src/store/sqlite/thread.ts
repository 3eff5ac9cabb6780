import { parentPort, workerData } from "node:worker_threads";
import type { Database } from "better-sqlite3";
import { codeOf, messageOf, ReknockError } from "../../model/errors.ts";
import type { Committed } from "../engine.ts";
import { sharedBySessions } from "../engine.ts";
import { noNews } from "../news.ts";
import { type Call, perform } from "../operations.ts";
import type { Session } from "../session.ts";
import { connect } from "./dialect.ts";
import { openForReading, openForWriting } from "./file.ts";
import type { Reply, Request, ThreadOptions } from "./messages.ts";
import { rewrite, shrinkStep } from "./shrink.ts";

// The entry point of a thread that owns one SQLite connection and runs whole operations on it.

const options: ThreadOptions = workerData;
const shared = sharedBySessions(options);

let connection: Database;
let access: Pick<Session, "db" | "dialect">;
let previous: Promise<unknown> = Promise.resolve();

parentPort?.on("message", (request: Request) => {
  previous = previous.then(async () => parentPort?.postMessage(await answer(request)));
});

async function answer(request: Request): Promise<Reply> {
  try {
    const committed =
      request.kind === "call"
        ? await transact(request.call)
        : { value: handle(request), news: noNews() };
    return { kind: "done", committed };
  } catch (error) {
    return toReply(error);
  }
}

function handle(request: Exclude<Request, { kind: "call" }>): unknown {
  switch (request.kind) {
    case "open":
      connection =
        options.role === "writer"
          ? openForWriting(options.database, options.mustExist ?? false)
          : openForReading(options.database);
      access = connect(connection, options.minFreeDiskBytes);
      return null;
    case "shrink":
      return shrinkStep(connection, request.keptShare);
    case "rewrite":
      return rewrite(connection);
    case "close":
      connection.close();
      return null;
  }
}

async function transact(call: Call): Promise<Committed> {
  connection.exec(call.mode === "write" ? "begin immediate" : "begin");
  try {
    const surroundings = { ...access, ...shared };
    const committed = await perform(surroundings, call, Date.now());
    connection.exec("commit");
    return committed;
  } finally {
    if (connection.inTransaction) connection.exec("rollback");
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
